import { createRedactor, type Redactor } from "@remit/core";
import { withoutValues } from "@remit/db";
import { type DestinationStream, type Logger, pino } from "pino";

export type { Logger };

/** Only these members are kept, because a library's error can carry a request, a row or a key in any other. */
function describeError(thrown: unknown): object {
  const error = withoutValues(thrown);
  if (!(error instanceof Error)) return { message: String(error) };
  return { type: error.name, message: error.message, code: (error as { code?: unknown }).code, stack: error.stack };
}

/** For a server that fails before it has a log. A driver's error can quote its URL. */
export function reportFailure(lead: string, error: unknown): void {
  process.stderr.write(`${lead}: ${createRedactor().text(error instanceof Error ? error.message : String(error))}\n`);
}

export function createLog(
  name: string,
  level: string,
  destination?: DestinationStream,
  secrets: string[] = [],
): Logger {
  const redactor = createRedactor(secrets);
  return pino(
    {
      name,
      level,
      base: { pid: process.pid },
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      serializers: { err: describeError },
      // The finished line, so that no message, member or child's binding can go round it.
      hooks: { streamWrite: (line) => `${JSON.stringify(redactor.json(JSON.parse(line)))}\n` },
    },
    destination,
  );
}

/** For code that has held a run's credential, which an error can quote and no pattern need know. */
export function logKnowing(log: Logger, { builtIn }: Redactor): Logger {
  return log.child({}, { serializers: { err: (error: unknown) => builtIn.json(describeError(error)) } });
}

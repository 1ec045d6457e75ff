import { createRedactor } from "@remit/core";
import { withoutValues } from "@remit/db";
import { type Logger, pino } from "pino";

export type { Logger };

/** Only these members are kept, because a library's error can carry a request, a row or a key in any other. */
function describeError(thrown: unknown): object {
  const error = withoutValues(thrown);
  if (!(error instanceof Error)) return { message: String(error) };
  return { type: error.name, message: error.message, code: (error as { code?: unknown }).code, stack: error.stack };
}

export function createLog(name: string, level: string): Logger {
  const redactor = createRedactor();
  return pino({
    name,
    level,
    base: { pid: process.pid },
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (label) => ({ level: label }) },
    serializers: { err: (error: unknown) => redactor.json(describeError(error)) },
  });
}

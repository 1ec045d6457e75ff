import { INSIDE } from "../layout.ts";
import { MAX_OUTPUT_REPORT_BYTES, OUTPUT_COMMAND, OUTPUT_MS, parseOutput } from "../output.ts";
import type { SandboxOutput } from "../provider.ts";
import { succeeded, whyBoxFailed } from "./end.ts";
import type { Place } from "./engine.ts";

const LIMITS = { memoryBytes: 1024 ** 3, processes: 64, tempBytes: 1024 ** 2 };

/** Undefined if the agent left nothing. */
export async function collectOutput(place: Place): Promise<SandboxOutput | undefined> {
  let reason: string;
  try {
    if (!(await place.mayHoldAnything("output"))) return undefined;
    const end = await place.startChore({
      role: "output",
      areas: [{ area: "output", kind: "write", target: INSIDE.output }],
      limits: LIMITS,
      command: OUTPUT_COMMAND,
      maxOutputBytes: MAX_OUTPUT_REPORT_BYTES,
      timeoutMs: OUTPUT_MS,
    }).ended;
    if (succeeded(end)) {
      const output = parseOutput(end.stdout);
      return output.files.length > 0 || output.problem ? output : undefined;
    }
    reason = whyBoxFailed(end);
  } catch (error) {
    reason = error instanceof Error ? error.message : String(error);
  }
  return { files: [], problem: `The files in ${INSIDE.output} could not be read: ${reason}.` };
}

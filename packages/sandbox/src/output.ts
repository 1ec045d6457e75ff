import type { OutputLimits, OutputReport } from "@remit/contracts";
import { INSIDE, NODE_COMMAND } from "./layout.ts";
import type { SandboxOutput } from "./provider.ts";

const LIMITS: OutputLimits = { files: 100, bytes: 32 * 1024 ** 2, entries: 2000, path_bytes: 255 };
const NAMES_SHOWN = 10;

export const OUTPUT_MS = 60_000;
/** Base64 adds a third, and an entry's name can be escaped to six times its length. */
export const MAX_OUTPUT_REPORT_BYTES = LIMITS.bytes * 2;

/** Prints the output folder's files. It runs in a sandbox, where a link can reach nothing of the host's. */
export const OUTPUT_COMMAND = [
  ...NODE_COMMAND,
  `${INSIDE.runner}/src/collect.ts`,
  INSIDE.output,
  JSON.stringify(LIMITS),
];

export function parseOutput(stdout: Buffer): SandboxOutput {
  const { files, left_out } = JSON.parse(stdout.toString()) as OutputReport;
  const names = left_out.slice(0, NAMES_SHOWN).map(({ path, why }) => `${JSON.stringify(path)} (${why})`);
  const more = left_out.length > names.length ? ` and ${left_out.length - names.length} more` : "";
  return {
    files: files.map(({ path, base64 }) => ({ path, content: Buffer.from(base64, "base64") })),
    problem: names.length > 0 ? `Not all of ${INSIDE.output} was kept. Left out: ${names.join(", ")}${more}.` : null,
  };
}

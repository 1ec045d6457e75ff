import type { SandboxExit, SandboxLimits } from "../provider.ts";

export type Limit = "memory" | "processes" | "disk" | "output";

const mebibytes = (bytes: number): string => `${Math.round(bytes / 1024 ** 2)} MiB`;

/** As in "went over its …". */
export function describeLimit(limit: Limit, limits: SandboxLimits): string {
  return {
    memory: `memory limit of ${mebibytes(limits.memoryBytes)}`,
    processes: `limit of ${limits.processes} processes and threads`,
    disk: `disk limit of ${mebibytes(limits.diskBytes)}`,
    output: `output limit of ${mebibytes(limits.outputBytes)}`,
  }[limit];
}

export function overLimit(limit: Limit, limits: SandboxLimits): SandboxExit {
  const cause = limit === "processes" ? "process_limit" : (`${limit}_limit` as const);
  return { ok: false, cause, message: `The sandbox went over its ${describeLimit(limit, limits)}.` };
}

import { mkdir, opendir, realpath } from "node:fs/promises";
import { join } from "node:path";
import { INSIDE } from "../layout.ts";
import { MAX_OUTPUT_REPORT_BYTES, OUTPUT_COMMAND, OUTPUT_MS, parseOutput } from "../output.ts";
import type { SandboxOutput } from "../provider.ts";
import { startBox } from "./box.ts";
import { whyBoxFailed } from "./git.ts";
import type { Host } from "./host.ts";
import { systemMounts } from "./mounts.ts";
import { runnerMounts } from "./programs.ts";
import { giveToSandbox } from "./root.ts";

const LIMITS = { memoryBytes: 1024 ** 3, processes: 64, tempBytes: 1024 ** 2 };

export async function createOutput(folder: string): Promise<void> {
  await mkdir(join(folder, "output"));
  giveToSandbox(join(folder, "output"));
}

/** The folder itself was a mount point, so the agent cannot have replaced it. It can have closed it. */
async function holdsAnything(output: string): Promise<boolean> {
  try {
    const directory = await opendir(output);
    return (await directory.read().finally(() => directory.close())) !== null;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== "ENOENT";
  }
}

/** Undefined if the agent left nothing. */
export async function collectOutput(findHost: () => Host, folder: string): Promise<SandboxOutput | undefined> {
  const output = join(folder, "output");
  if (!(await holdsAnything(output))) return undefined;
  let reason: string;
  try {
    const end = await startBox({
      ...findHost(),
      folder,
      role: "output",
      mounts: [
        ...systemMounts(folder),
        ...runnerMounts(),
        { kind: "write", source: await realpath(output), target: INSIDE.output },
      ],
      limits: LIMITS,
      workingDirectory: "/tmp",
      command: OUTPUT_COMMAND,
      maxOutputBytes: MAX_OUTPUT_REPORT_BYTES,
      timeoutMs: OUTPUT_MS,
    }).ended;
    if (end.code === 0 && !end.killed) return parseOutput(end.stdout);
    reason = whyBoxFailed(end);
  } catch (error) {
    reason = error instanceof Error ? error.message : String(error);
  }
  return { files: [], problem: `The files in ${INSIDE.output} could not be read: ${reason}.` };
}

import { randomUUID } from "node:crypto";
import { readdir, stat } from "node:fs/promises";
import { join, resolve } from "node:path";
import { describeEnd } from "../boxes/end.ts";
import { createFolder, removeFolder } from "../boxes/folder.ts";
import { requireWalls, SHOW_WALLS } from "../boxes/walls.ts";
import { INSIDE } from "../layout.ts";
import type { BubblewrapOptions } from "../options.ts";
import { type SandboxCheck, SandboxError } from "../provider.ts";
import { startBox } from "./box.ts";
import { COMPILE, compilingMounts, USE_COMPILED } from "./compiled.ts";
import { diagnose } from "./diagnose.ts";
import { harnessMounts } from "./harnesses.ts";
import { inspectHost } from "./host.ts";
import { systemMounts } from "./mounts.ts";
import { runnerMounts } from "./programs.ts";
import { releaseRecorded } from "./record.ts";
import { toolchainsFor } from "./toolchains.ts";

const PROBE = `{ git --version; find /tmp; node --version; cat ${INSIDE.runner}/src/main.ts; ${INSIDE.harnesses}/claude --version; } > /dev/null
  ${SHOW_WALLS}`;

// The underscore keeps a probe from being listed as a sandbox, and so from being swept while in use.
const PROBE_PREFIX = "_check-";
const PROBE_MS = 60_000;

const NO_CGROUP =
  "This account cannot make a cgroup, so a watchdog holds the memory limit, and a run can exceed it for a moment.";

async function destroyFolder(folder: string): Promise<void> {
  await releaseRecorded(folder);
  await removeFolder(folder);
}

async function probe(options: BubblewrapOptions, folder: string): Promise<string[]> {
  const host = inspectHost(options);
  const toolchains = toolchainsFor(options.toolchains ?? [], [...options.hide, options.root]).mounts;
  await createFolder(folder);
  try {
    const box = startBox({
      ...host,
      folder,
      role: "probe",
      mounts: [
        ...systemMounts(folder),
        ...toolchains,
        ...runnerMounts(),
        ...compilingMounts(options),
        ...harnessMounts({ harness: "claude-code" }),
      ],
      limits: { memoryBytes: 1024 ** 3, processes: 256, tempBytes: 16 * 1024 ** 2 },
      environment: USE_COMPILED,
      workingDirectory: "/tmp",
      command: ["/bin/sh", "-ec", options.compiledDir ? `${COMPILE}; ${PROBE}` : PROBE],
      maxOutputBytes: 1024 ** 2,
      timeoutMs: PROBE_MS,
    });
    const end = await box.ended;
    if (end.code === 0) {
      requireWalls(end.stdout.toString());
      return box.inCgroup ? [] : [NO_CGROUP];
    }
    throw (
      diagnose(end.stderrTail, host.bwrap) ??
      new SandboxError(
        `A program did not run in the sandbox: ${describeEnd(end)}.`,
        "Install Remit again, or run `npm ci` in a clone. As root, also make the files of Remit and Node readable by all, with `chmod -R a+rX`.",
      )
    );
  } finally {
    await destroyFolder(folder);
  }
}

/** Those of workers that died during their check. */
async function destroyOldProbes(root: string): Promise<void> {
  for (const name of await readdir(root).catch(() => [])) {
    const found = name.startsWith(PROBE_PREFIX) ? await stat(join(root, name)).catch(() => null) : null;
    if (found && Date.now() - found.mtimeMs > 2 * PROBE_MS) await destroyFolder(join(root, name));
  }
}

export function asSandboxError(error: unknown, { root }: BubblewrapOptions): SandboxError {
  if (error instanceof SandboxError) return error;
  return new SandboxError(
    `A sandbox could not be made: ${error instanceof Error ? error.message : String(error)}.`,
    `Check that ${root} can be written and that its disk has room.`,
  );
}

export async function checkBubblewrap(options: BubblewrapOptions): Promise<SandboxCheck> {
  try {
    const root = resolve(options.root);
    await destroyOldProbes(root);
    return { ok: true, warnings: await probe(options, join(root, PROBE_PREFIX + randomUUID())) };
  } catch (error) {
    const { cause, fix } = asSandboxError(error, options);
    return { ok: false, cause, fix };
  }
}

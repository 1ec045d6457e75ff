import { randomUUID } from "node:crypto";
import { join, resolve } from "node:path";
import { describeEnd } from "../boxes/end.ts";
import { createFolder, removeFolder } from "../boxes/folder.ts";
import { checkBy, oldProbes, PROBE_PREFIX } from "../boxes/probe.ts";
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

export function asSandboxError(error: unknown, { root }: BubblewrapOptions): SandboxError {
  if (error instanceof SandboxError) return error;
  return new SandboxError(
    `A sandbox could not be made: ${error instanceof Error ? error.message : String(error)}.`,
    `Check that ${root} can be written and that its disk has room.`,
  );
}

export function checkBubblewrap(options: BubblewrapOptions): Promise<SandboxCheck> {
  const root = resolve(options.root);
  async function probeAfresh(): Promise<string[]> {
    for (const name of await oldProbes(root, 2 * PROBE_MS)) await destroyFolder(join(root, name));
    return probe(options, join(root, PROBE_PREFIX + randomUUID()));
  }
  return checkBy(probeAfresh, (error) => asSandboxError(error, options));
}

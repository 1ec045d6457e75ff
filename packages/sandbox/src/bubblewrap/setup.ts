import { addAbortListener } from "node:events";
import { existsSync } from "node:fs";
import { copyFile, mkdir, realpath, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { SetupLaunch } from "@remit/contracts";
import { INSIDE } from "../layout.ts";
import * as leftovers from "../leftovers.ts";
import type { SandboxSetup, SandboxSpec, SetupEnd } from "../provider.ts";
import { START_PATCH } from "../workspace.ts";
import { type BoxEnd, type BoxOptions, startBox } from "./box.ts";
import { whyBoxFailed } from "./git.ts";
import { type Mount, readOnly, systemMounts } from "./mounts.ts";
import { giveToSandbox } from "./root.ts";
import type { Stage } from "./stage.ts";

const CHORE_LIMITS = { memoryBytes: 4 * 1024 ** 3, processes: 512, tempBytes: 512 * 1024 ** 2 };
const KEPT_OF_EACH_END = 128 * 1024;
const UNFINISHED = "setting-up";

interface Job {
  stage: Stage;
  spec: SandboxSpec;
  setup: SandboxSetup;
  stop: AbortSignal;
}

/** Setup did not succeed. The message is for people. */
class Failure extends Error {}

const succeeded = ({ code, killed }: BoxEnd): boolean => code === 0 && !killed;

/** Its home outlasts each command. Until it has ended, the workspace is nobody's work. */
export async function prepareSetup(folder: string): Promise<void> {
  await writeFile(join(folder, UNFINISHED), "");
  await mkdir(join(folder, "home"));
  giveToSandbox(join(folder, "home"));
}

export function isSetupUnfinished(folder: string): boolean {
  return existsSync(join(folder, UNFINISHED));
}

async function runBox(options: BoxOptions, stop: AbortSignal): Promise<BoxEnd> {
  stop.throwIfAborted();
  const box = startBox(options);
  const listener = addAbortListener(stop, () => box.stop());
  return box.ended.finally(() => listener[Symbol.dispose]());
}

async function runChore({ stage, stop }: Job, command: string[], extra: Mount[] = []): Promise<BoxEnd> {
  const { bwrap, hide } = stage;
  const folder = await realpath(stage.folder);
  const mounts: Mount[] = [
    ...systemMounts(folder),
    { kind: "write", source: join(folder, "workspace"), target: INSIDE.workspace },
    { kind: "write", source: join(folder, "home"), target: leftovers.SETUP_HOME },
    ...extra,
  ];
  const bounds = { limits: CHORE_LIMITS, maxOutputBytes: 1024 ** 2, timeoutMs: leftovers.TIDY_MS };
  return runBox({ bwrap, hide, folder, role: "git", mounts, workingDirectory: "/tmp", command, ...bounds }, stop);
}

function history({ stage }: Job, kind: "read" | "write" = "read"): Mount {
  return { ...readOnly(join(stage.folder, "history"), INSIDE.history), kind };
}

async function mustRun(job: Job, what: string, command: string[], mount: Mount): Promise<BoxEnd> {
  const end = await runChore(job, command, [mount]);
  if (!succeeded(end)) throw new Failure(`${what}: ${whyBoxFailed(end)}.`);
  return end;
}

/** Keeps both ends of a command's output. */
function createCapture(): { add(chunk: Buffer): void; text(): string } {
  let head: Buffer = Buffer.alloc(0);
  let tail = head;
  return {
    add(chunk) {
      if (head.length < KEPT_OF_EACH_END) head = Buffer.concat([head, chunk]);
      else tail = Buffer.concat([tail, chunk]).subarray(-KEPT_OF_EACH_END);
    },
    text: () => Buffer.concat([head, tail]).toString(),
  };
}

function whyCommandFailed({ killed, code }: BoxEnd, { setup, spec }: Job): string {
  if (killed === "time") return `was stopped at setup's time limit of ${setup.timeoutMs / 1000} s`;
  if (killed === "memory")
    return `went over the memory limit of ${Math.round(spec.limits.memoryBytes / 1024 ** 2)} MiB`;
  return killed || code === null ? "was stopped" : `exited with code ${code}`;
}

/** Each has a box of its own, so nothing that it starts lives on, and how it ended is not the sandbox's word. */
async function runCommands(job: Job): Promise<void> {
  const { stage, spec, setup, stop } = job;
  const { run_token, network } = spec.launch;
  const deadline = Date.now() + setup.timeoutMs;
  for (const [index, command] of setup.commands.entries()) {
    const [output, began] = [createCapture(), Date.now()];
    stage.onStderr(Buffer.from(`[setup] $ ${command}\n`));
    const onStderr = (chunk: Buffer): void => {
      output.add(chunk);
      stage.onStderr(chunk);
    };
    const input: SetupLaunch = { setup_command: command, run_token, network };
    const end = await runBox({ ...stage, input, onStderr, timeoutMs: Math.max(0, deadline - began) }, stop);
    const exit_code = end.killed ? null : end.code;
    await setup.onStep({ index, command, exit_code, duration_ms: Date.now() - began, output: output.text() });
    if (!succeeded(end))
      throw new Failure(`Setup command ${index + 1} ${whyCommandFailed(end, job)}. The run's timeline has its output.`);
  }
}

async function restore(job: Job, archive: string): Promise<boolean> {
  if (succeeded(await runChore(job, leftovers.unpackCommand(), [readOnly(archive, leftovers.ARCHIVE)]))) return true;
  const command = leftovers.emptyCommand(job.spec.source.commit);
  await mustRun(job, "A damaged entry of the cache could not be cleared away", command, history(job));
  return false;
}

/** Gives the reason if it could not. */
async function save(job: Job, { path, maxBytes }: NonNullable<SandboxSetup["save"]>): Promise<string | null> {
  const packed = join(job.stage.folder, "packed");
  await mkdir(packed);
  giveToSandbox(packed);
  try {
    const mounts = [history(job), { ...readOnly(packed, leftovers.ARCHIVE), kind: "write" } as const];
    const end = await runChore(job, leftovers.packCommand(job.spec.source.commit, maxBytes), mounts);
    if (/file size limit exceeded|file too large/i.test(end.stderrTail)) {
      return `it is larger than the cache's ${maxBytes / 1024 ** 2} MiB`;
    }
    if (!succeeded(end)) return whyBoxFailed(end);
    await rename(join(packed, "setup.tar"), path);
    return null;
  } finally {
    await rm(packed, { recursive: true, force: true });
  }
}

/** Only now, or an earlier agent could have written what setup runs, and so have its hosts and its cache. */
async function applyEarlierWork(job: Job, patch: string): Promise<void> {
  const copy = join(job.stage.folder, "history", START_PATCH);
  await copyFile(patch, copy);
  giveToSandbox(copy);
  const command = leftovers.patchCommand(job.spec.source.commit);
  await mustRun(job, "The earlier run's diff could not be applied after setup", command, history(job));
}

/** Leaves the workspace ready for the agent, or says why not. */
export async function runSetup(job: Job): Promise<SetupEnd> {
  const { stage, spec, setup, stop } = job;
  try {
    const fromCache = setup.restore !== undefined && (await restore(job, setup.restore));
    if (!fromCache) await runCommands(job);
    const tidy = leftovers.tidyCommand(spec.source.commit);
    const tidied = await mustRun(job, "What setup left could not be listed", tidy, history(job, "write"));
    const notSaved = fromCache || !setup.save ? null : await save(job, setup.save);
    if (spec.patch) await applyEarlierWork(job, spec.patch);
    await rm(join(stage.folder, UNFINISHED));
    return { ok: true, fromCache, notSaved, ...leftovers.parseTidied(tidied.stdout) };
  } catch (error) {
    if (stop.aborted) return { ok: false, message: "Setup was stopped." };
    if (error instanceof Failure) return { ok: false, message: error.message };
    throw error;
  }
}

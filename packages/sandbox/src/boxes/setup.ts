import { existsSync } from "node:fs";
import { copyFile, link, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { SetupLaunch } from "@remit/contracts";
import { INSIDE } from "../layout.ts";
import * as leftovers from "../workspace/leftovers.ts";
import { describeLimit } from "../limits/breach.ts";
import type { SandboxExit, SandboxSetup, SandboxSpec, SetupEnd } from "../provider.ts";
import { START_PATCH } from "../workspace/history.ts";
import { endOf, succeeded, whyBoxFailed } from "./end.ts";
import type { AreaMount, BoxEnd, Place, RunnerRun } from "./engine.ts";
import { GIT_LIMITS } from "./git.ts";

const KEPT_OF_EACH_END = 128 * 1024;
const UNFINISHED = "setting-up";
const PACKED = "setup.tar";

/** A sandbox at work. */
export interface Job {
  place: Place;
  spec: SandboxSpec;
  /** Its reason is how the sandbox is to exit. */
  stop: AbortSignal;
  log: (chunk: Buffer) => void;
  runRunner: (run: Pick<RunnerRun, "input" | "after" | "timeoutMs" | "onStderr">) => Promise<BoxEnd>;
}

interface SetupJob extends Job {
  setup: SandboxSetup;
}

/** Setup did not succeed. The message is for people. */
class Failure extends Error {}

/** Its home outlasts each command. Until it has ended, the workspace is nobody's work. */
export async function prepareSetup(place: Place): Promise<void> {
  await writeFile(join(place.folder, UNFINISHED), "");
  await place.put("home");
}

export function isSetupUnfinished({ folder }: Place): boolean {
  return existsSync(join(folder, UNFINISHED));
}

function runChore({ place, stop }: Job, command: string[], ...extra: AreaMount[]): Promise<BoxEnd> {
  stop.throwIfAborted();
  const areas: AreaMount[] = [
    { area: "workspace", kind: "write", target: INSIDE.workspace },
    { area: "home", kind: "write", target: leftovers.SETUP_HOME },
    ...extra,
  ];
  const bounds = { limits: GIT_LIMITS, maxOutputBytes: 1024 ** 2, timeoutMs: leftovers.TIDY_MS };
  return endOf(place.startChore({ role: "git", areas, command, ...bounds }), stop);
}

const history = (kind: AreaMount["kind"]): AreaMount => ({ area: "history", kind, target: INSIDE.history });
const archive = (kind: AreaMount["kind"]): AreaMount => ({ area: "archive", kind, target: leftovers.ARCHIVE });

async function mustRun(job: Job, what: string, command: string[], mount: AreaMount): Promise<BoxEnd> {
  const end = await runChore(job, command, mount);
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

function whyCommandFailed({ killed, code }: BoxEnd, { setup, spec }: SetupJob): string {
  if (killed === "time") return `was stopped at setup's time limit of ${setup.timeoutMs / 1000} s`;
  if (killed === "memory" || killed === "processes") return `went over the ${describeLimit(killed, spec.limits)}`;
  return killed || code === null ? "was stopped" : `exited with code ${code}`;
}

/** Each has a box of its own, so nothing that it starts lives on, and how it ended is not the sandbox's word. */
async function runCommands(job: SetupJob): Promise<void> {
  const { spec, setup, stop, log, runRunner } = job;
  const { run_token, network } = spec.launch;
  const deadline = Date.now() + setup.timeoutMs;
  for (const [index, command] of setup.commands.entries()) {
    const [output, began] = [createCapture(), Date.now()];
    log(Buffer.from(`[setup] $ ${command}\n`));
    const onStderr = (chunk: Buffer): void => {
      output.add(chunk);
      log(chunk);
    };
    const input: SetupLaunch = { setup_command: command, run_token, network };
    stop.throwIfAborted();
    const end = await runRunner({ input, onStderr, timeoutMs: Math.max(0, deadline - began) });
    const exit_code = end.killed ? null : end.code;
    await setup.onStep({ index, command, exit_code, duration_ms: Date.now() - began, output: output.text() });
    if (!succeeded(end))
      throw new Failure(`Setup command ${index + 1} ${whyCommandFailed(end, job)}. The run's timeline has its output.`);
  }
}

async function restore(job: Job, saved: string): Promise<boolean> {
  const { place, spec } = job;
  await place.put("archive", (into) =>
    link(saved, join(into, PACKED)).catch(() => copyFile(saved, join(into, PACKED))),
  );
  const end = await runChore(job, leftovers.unpackCommand(`${leftovers.ARCHIVE}/${PACKED}`), archive("read"));
  await place.drop("archive");
  if (succeeded(end)) return true;
  const command = leftovers.emptyCommand(spec.source.commit);
  await mustRun(job, "A damaged entry of the cache could not be cleared away", command, history("read"));
  return false;
}

/** Gives the reason if it could not. */
async function save(job: Job, { path, maxBytes }: NonNullable<SandboxSetup["save"]>): Promise<string | null> {
  const { place, spec } = job;
  await place.put("archive");
  try {
    const command = leftovers.packCommand(spec.source.commit, maxBytes);
    const end = await runChore(job, command, history("read"), archive("write"));
    if (/file size limit exceeded|file too large/i.test(end.stderrTail)) {
      return `it is larger than the cache's ${maxBytes / 1024 ** 2} MiB`;
    }
    if (!succeeded(end)) return whyBoxFailed(end);
    await place.take("archive", PACKED, path);
    return null;
  } finally {
    await place.drop("archive");
  }
}

/** Only now, or an earlier agent could have written what setup runs, and so have its hosts and its cache. */
async function applyEarlierWork(job: Job, patch: string): Promise<void> {
  await job.place.put("history", (into) => copyFile(patch, join(into, START_PATCH)));
  const command = leftovers.patchCommand(job.spec.source.commit);
  await mustRun(job, "The earlier run's diff could not be applied after setup", command, history("read"));
}

/** Leaves the workspace ready for the agent, or says why not. */
export async function runSetup(job: SetupJob): Promise<SetupEnd> {
  const { place, spec, setup, stop } = job;
  try {
    const fromCache = setup.restore !== undefined && (await restore(job, setup.restore));
    if (!fromCache) await runCommands(job);
    const tidy = leftovers.tidyCommand(spec.source.commit);
    const tidied = await mustRun(job, "What setup left could not be listed", tidy, history("write"));
    const notSaved = fromCache || !setup.save ? null : await save(job, setup.save);
    if (spec.patch) await applyEarlierWork(job, spec.patch);
    await rm(join(place.folder, UNFINISHED));
    return { ok: true, fromCache, notSaved, ...leftovers.parseTidied(tidied.stdout) };
  } catch (error) {
    const ended = stop.reason as SandboxExit | undefined;
    if (ended) return { ok: false, message: ended.cause === "stopped" ? "Setup was stopped." : ended.message };
    if (error instanceof Failure) return { ok: false, message: error.message };
    throw error;
  }
}

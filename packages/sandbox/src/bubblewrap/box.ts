import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import type { Socket } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { keepPrinted } from "../boxes/end.ts";
import type { Box, BoxEnd, BoxLimits, BoxRun, Chore, RunnerRun } from "../boxes/engine.ts";
import { cgroupLimitPassed, enterCgroups, planCgroups } from "../limits/cgroup.ts";
import { exceedsMemory } from "../limits/memory.ts";
import { countThreads, processFolders } from "../limits/processes.ts";
import { boxArguments, type BoxPlan, DESCRIPTOR } from "./command.ts";
import { type BoxRecord, killProcesses, processRef, release, saveRecord } from "./record.ts";
import { seccompFilter } from "./seccomp.ts";

const WATCH_MS = 100;

export interface BoxOptions extends BoxPlan, BoxRun {
  /** The sandbox's folder, where the box is recorded under its role. */
  folder: string;
  role: Chore["role"] | "agent" | "probe";
  /** Given as one line of JSON. Standard input then stays open for as long as the worker lives. */
  input?: object;
  after?: RunnerRun["after"];
}

/** Without a cgroup, the worker has to add up the box's processes itself. */
async function limitPassed(init: number, limits: BoxLimits): Promise<"memory" | "processes" | null> {
  const folders = await processFolders(init);
  if ((await countThreads(folders)) > limits.processes) return "processes";
  return folders.length > 0 && (await exceedsMemory(init, folders, limits.memoryBytes)) ? "memory" : null;
}

/** Runs one command under bubblewrap. */
export function startBox(options: BoxOptions): Box & { inCgroup: boolean } {
  const name = `${options.role}-${randomUUID()}`;
  const file = join(options.folder, `${name}.box`);
  const cgroups = planCgroups(`remit-${name}`, options.limits);
  const filter = seccompFilter();
  // Detached, so that Ctrl-C reaches the worker alone and the run is recorded as stopped.
  const child = spawn("/bin/sh", boxArguments(options, name), {
    cwd: "/",
    detached: true,
    env: { PATH: `${process.env.PATH}:/usr/bin:/bin` },
    stdio: Array<"pipe">(6).fill("pipe"),
  }).on("error", () => {});
  if (child.pid === undefined) throw new Error("The worker could not start a process.");
  const pipe = (descriptor: number): Socket => child.stdio.at(descriptor) as Socket;
  // A pipe breaks when the box ends, which is reported by how it exited.
  for (const stream of child.stdio) stream?.on("error", () => {});

  const record: BoxRecord = {
    processes: [processRef(child.pid)],
    cgroups: cgroups.map(({ folder }) => folder),
    starting: name,
  };
  try {
    saveRecord(file, record);
  } catch (error) {
    child.kill("SIGKILL");
    throw error;
  }
  const inCgroup = enterCgroups(cgroups, child.pid);
  pipe(DESCRIPTOR.seccomp).end(filter).resume();
  pipe(DESCRIPTOR.go).end("go\n").resume();

  let killed: BoxEnd["killed"] = null;
  let running = true;
  const init = readInit(pipe(DESCRIPTOR.info)).then((pid) => {
    if (pid === null) return null;
    record.processes.unshift(processRef(pid));
    delete record.starting;
    return pid;
  });
  const kill = (reason: BoxEnd["killed"]): void => {
    if (!running || killed) return;
    killed = reason;
    // Bubblewrap's child is tied to its parent only once it is set up, so it has to be known and killed by itself.
    init.then(() => killProcesses(record)).catch(() => child.kill("SIGKILL"));
  };

  const watch = async (): Promise<void> => {
    const pid = await init;
    if (pid === null || !running) return;
    saveRecord(file, record);
    // Only now: a box whose worker died before this would be tied to no parent, and no other worker could end it.
    if (options.input)
      void Promise.resolve(options.after).then(() => pipe(0).write(`${JSON.stringify(options.input)}\n`));
    while (running) {
      const over = inCgroup
        ? cgroupLimitPassed(record.cgroups, options.limits)
        : await limitPassed(pid, options.limits).catch(() => null);
      if (over) kill(over);
      await sleep(WATCH_MS, undefined, { ref: false });
    }
  };
  watch().catch(() => kill("stopped"));
  const timer = options.timeoutMs === undefined ? undefined : setTimeout(() => kill("time"), options.timeoutMs);

  const printed = keepPrinted(options, () => kill("output"));
  pipe(1).on("data", printed.stdout);
  pipe(2).on("data", printed.stderr);

  const closed = new Promise((resolve) => child.once("close", resolve));
  const ended = new Promise((resolve) => child.once("exit", resolve)).then(async (): Promise<BoxEnd> => {
    running = false;
    clearTimeout(timer);
    killed ??= cgroupLimitPassed(record.cgroups, options.limits);
    await init;
    // On failure the record stays, and destroying the sandbox tries again.
    await release(file, record).then(
      () => closed,
      () => {},
    );
    if (printed.isTooMuch()) killed ??= "output";
    const { exitCode: code, signalCode: signal } = child;
    return { killed, code, signal, ...printed.kept() };
  });
  return { inCgroup, ended, stop: () => kill("stopped") };
}

/** The host's id for the box's first process; null when bubblewrap failed before making one. */
function readInit(info: Socket): Promise<number | null> {
  return new Promise((resolve) => {
    let text = "";
    info.setEncoding("utf8").on("close", () => resolve(null));
    info.on("data", (chunk: string) => {
      text += chunk;
      const pid = /"child-pid": (\d+)\D/.exec(text)?.[1];
      if (pid) resolve(Number(pid));
    });
  });
}

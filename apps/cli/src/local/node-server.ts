import { spawn } from "node:child_process";
import { addAbortListener } from "node:events";
import { closeSync, mkdirSync, openSync, readFileSync, renameSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Running } from "./supervise.ts";

export interface NodeServerPlan {
  name: string;
  cwd: string;
  args: string[];
  env: NodeJS.ProcessEnv;
  /** Null sends the log to stdout. */
  logFile: string | null;
  /** How long it may drain, after SIGTERM. */
  drainMs: number;
  /** Fires when there is no time for that. */
  hurry: AbortSignal;
  /** How long it may then take to stop before it is killed. */
  graceMs: number;
  /** By default a server is ready when it sends the message `ready`. */
  isReady?(): Promise<boolean>;
  signal: AbortSignal;
}

const START_MS = 120_000;
const ROTATE_BYTES = 16 * 1024 ** 2;

function openLog(file: string): number {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  if ((statSync(file, { throwIfNoEntry: false })?.size ?? 0) > ROTATE_BYTES) renameSync(file, `${file}.old`);
  return openSync(file, "a", 0o600);
}

function whyNot({ name, logFile }: NodeServerPlan): Error {
  if (!logFile) return new Error(`${name} did not start. Its log is above.`);
  const tail = readFileSync(logFile, "utf8").trim().split("\n").slice(-15).join("\n");
  return new Error(`${name} did not start. The end of ${logFile}:\n${tail}`);
}

export async function startNodeServer(plan: NodeServerPlan): Promise<Running> {
  const log = plan.logFile ? openLog(plan.logFile) : process.stdout.fd;
  // Detached, so that Ctrl-C reaches the launcher alone, which stops the servers in order.
  const child = spawn(process.execPath, plan.args, {
    cwd: plan.cwd,
    env: plan.env,
    detached: true,
    stdio: ["ignore", log, log, "ipc"],
  });
  if (plan.logFile) closeSync(log);

  let alive = true;
  let saidReady = false;
  child.on("message", (message) => (saidReady ||= message === "ready"));
  const exited = new Promise((resolve) => child.once("exit", resolve).on("error", resolve)).then(() => (alive = false));
  const stop = async (): Promise<void> => {
    const killAfter = (ms: number): NodeJS.Timeout => setTimeout(() => child.kill("SIGKILL"), ms);
    const timers = [killAfter(plan.drainMs + plan.graceMs)];
    if (!plan.hurry.aborted) child.kill("SIGTERM");
    using _hurrying = addAbortListener(plan.hurry, () => {
      child.kill("SIGINT");
      timers.push(killAfter(plan.graceMs));
    });
    await exited;
    for (const timer of timers) clearTimeout(timer);
  };

  const deadline = Date.now() + START_MS;
  while (alive && !plan.signal.aborted && Date.now() < deadline) {
    if (plan.isReady ? await plan.isReady() : saidReady) return { exited, stop };
    await sleep(25);
  }
  await stop();
  plan.signal.throwIfAborted();
  throw whyNot(plan);
}

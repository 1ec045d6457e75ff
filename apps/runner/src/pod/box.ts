import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import type { Socket } from "node:net";
import { constants } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import type { BoxCommand } from "@remit/contracts";
import { tryToConnect } from "../gateway/dial.ts";
import { type Ending, readLines, sendLine } from "./lines.ts";

// The entry point of each container but the keeper's. It waits for one command, and the container ends with that, or as
// soon as the keeper hangs up. The kernel then ends whatever the command left running.

const RETRY_MS = 50;
const WATCH_MS = 100;
const DRAIN_MS = 300;
const MAX_COMMAND_CHARS = 64 * 1024 ** 2;
/** The runtime or the shell sets these, and not the image. */
const NOT_THE_IMAGES = /^(KUBERNETES_.*|HOSTNAME|PWD|OLDPWD|SHLVL|_)$/;

async function join(port: number): Promise<Socket> {
  for (;;) {
    const socket = await tryToConnect({ host: "127.0.0.1", port, noDelay: true });
    if (socket) return socket;
    await sleep(RETRY_MS);
  }
}

function environmentOf({ environment, withImageVariables }: BoxCommand): NodeJS.ProcessEnv {
  if (!withImageVariables) return environment;
  const own = Object.fromEntries(Object.entries(process.env).filter(([name]) => !NOT_THE_IMAGES.test(name)));
  const path = [own.PATH, environment.PATH].flatMap((list) => list?.split(":") ?? []);
  return { ...own, ...environment, PATH: [...new Set(path)].join(":"), IMAGE_VARIABLES: Object.keys(own).join(" ") };
}

function threadsOf(pid: string): number {
  try {
    return readdirSync(`/proc/${pid}/task`).length;
  } catch {
    return 0;
  }
}

function countThreads(): number {
  const others = readdirSync("/proc").filter((name) => /^\d+$/.test(name) && Number(name) !== process.pid);
  return others.reduce((total, pid) => total + threadsOf(pid), 0);
}

async function run(keeper: Socket, order: BoxCommand): Promise<Ending> {
  const [program = "", ...args] = order.command;
  // In a group of its own, so that a signal to that group spares this process.
  const child = spawn(program, args, { cwd: order.workingDirectory, env: environmentOf(order), detached: true });
  child.stdin.on("error", () => {});
  if (order.input) child.stdin.write(`${JSON.stringify(order.input)}\n`);
  else child.stdin.end();

  let running = true;
  for (const part of ["stdout", "stderr"] as const) {
    child[part].on("data", (chunk: Buffer) => {
      if (!sendLine(keeper, { [part]: chunk.toString("base64") }) && running) child[part].pause();
    });
    keeper.on("drain", () => child[part].resume());
  }

  const closed = new Promise((resolve) => child.once("close", resolve));
  const ending = await new Promise<Ending>((resolve, reject) => {
    child.once("error", reject).once("exit", (code, signal) => resolve({ killed: null, code, signal }));
    setInterval(() => {
      if (countThreads() > order.processes) resolve({ killed: "processes", code: null, signal: "SIGKILL" });
    }, WATCH_MS);
  });
  if (ending.killed) return ending;
  running = false;
  child.stdout.resume();
  child.stderr.resume();
  // A process that was left behind can hold the pipes open. Timers come before reads, so the last reads get a turn.
  await Promise.race([closed, sleep(DRAIN_MS).then(() => sleep(RETRY_MS))]);
  return ending;
}

const [name = "", port = ""] = process.argv.slice(2);
const keeper = await join(Number(port));
let exitCode = 1;
for (const event of ["end", "close"]) keeper.once(event, () => process.exit(exitCode));
sendLine(keeper, { name });

const order = await new Promise<BoxCommand>((resolve) => readLines(keeper, MAX_COMMAND_CHARS, resolve));
const ended = await run(keeper, order).catch((error: unknown): Ending => {
  sendLine(keeper, { stderr: Buffer.from(String(error)).toString("base64") });
  return { killed: null, code: 127, signal: null };
});
exitCode = ended.code ?? 128 + constants.signals[ended.signal as NodeJS.Signals];
sendLine(keeper, { ended });
await once(keeper, "close");

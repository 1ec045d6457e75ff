import { type ChildProcess, fork } from "node:child_process";
import { randomUUID } from "node:crypto";
import type { Socket } from "node:net";
import { join } from "node:path";

export const CHECKOUT = join(import.meta.dirname, "../../../..");

/** Node reads these only as it starts. */
const READ_AT_START = /^(NODE_|UV_|SSL_|OPENSSL_|LD_|LC_|LANG$|TZ$)/;
const MAX_IDLE = 6;

export interface Program {
  entry: string;
  args?: string[];
  /** All of its environment. */
  env: NodeJS.ProcessEnv;
  cwd?: string;
  /** It runs until it is signalled, and ends with `process.exit`. */
  isServer?: boolean;
}

export interface Order extends Program {
  cwd: string;
  /** Written on stdout and stderr after all else, with the exit status. */
  endMark: string;
}

export interface Running {
  output: { stdout: string; stderr: string };
  /** The first message that it sends. */
  message: Promise<unknown>;
  /** The exit status, or null if a signal ended it. */
  ended: Promise<number | null>;
  kill(signal: NodeJS.Signals): void;
}

const idle = new Map<string, Set<ChildProcess>>();

/** An idle process must not keep ours alive. It ends when its channel closes. */
function hold(child: ChildProcess, verb: "ref" | "unref"): void {
  for (const handle of [child, child.channel, child.stdout as Socket, child.stderr as Socket]) handle?.[verb]();
}

function takeProcess({ entry, env }: Program): { child: ChildProcess; giveBack: () => void } {
  const fixed = Object.fromEntries(Object.entries(env).filter(([name]) => READ_AT_START.test(name)));
  const key = JSON.stringify([entry, fixed]);
  const pool = idle.get(key) ?? new Set();
  idle.set(key, pool);
  // The one used last is the warmest.
  const waiting = [...pool].at(-1);
  const child: ChildProcess =
    waiting ??
    fork(join(import.meta.dirname, "reused-process.ts"), [entry], {
      env: { NODE_COMPILE_CACHE: join(CHECKOUT, "node_modules/.cache/test-servers"), ...fixed },
      execArgv: ["--import", join(CHECKOUT, "apps/cli/src/local/quick-imports.js")],
      stdio: ["ignore", "pipe", "pipe", "ipc"],
    }).once("exit", () => pool.delete(child));
  pool.delete(child);
  hold(child, "ref");
  return {
    child,
    giveBack() {
      hold(child, "unref");
      if (pool.size < MAX_IDLE) pool.add(child);
      else child.disconnect();
    },
  };
}

/**
 * Runs a program in a process that has run it before, if one is idle, since loading and warming up its code costs more
 * than most tests do. It has the process to itself, with real output and signals. One that is killed is replaced.
 */
export function runInReusedProcess(program: Program): Running {
  const { child, giveBack } = takeProcess(program);
  const order: Order = { ...program, cwd: program.cwd ?? process.cwd(), endMark: randomUUID() };
  const output = { stdout: "", stderr: "" };
  const sent = new Set<NodeJS.Signals>();
  let isOver = false;

  const message = new Promise((resolve) => child.once("message", resolve));
  const statusOn = (name: keyof typeof output) =>
    new Promise<number>((resolve) => {
      const end = new RegExp(`${order.endMark}(\\d+)\n$`);
      child[name]?.setEncoding("utf8").on("data", (text: string) => {
        output[name] += text;
        const found = end.exec(output[name].slice(-order.endMark.length - 8));
        if (!found) return;
        output[name] = output[name].slice(0, -found[0].length);
        resolve(Number(found[1]));
      });
    });
  const ended = new Promise<number | null>((resolve, reject) => {
    child.once("close", resolve).once("error", reject);
    void Promise.all([statusOn("stdout"), statusOn("stderr")]).then(([status]) => {
      if (sent.has("SIGKILL")) return;
      isOver = true;
      for (const event of ["close", "error", "message"]) child.removeAllListeners(event);
      for (const stream of [child.stdout, child.stderr]) stream?.removeAllListeners("data");
      giveBack();
      resolve(status);
    });
  });
  child.send(order);

  return {
    output,
    message,
    ended,
    kill(signal) {
      // A late or repeated signal would reach whatever the process runs next.
      if (isOver || sent.has(signal)) return;
      sent.add(signal);
      child.kill(signal);
    },
  };
}

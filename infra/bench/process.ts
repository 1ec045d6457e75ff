import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { checkLogs, signLogs } from "@remit/services";
import type { Install } from "@remit/testkit/stack";
import { CHECKOUT } from "../../apps/cli/bootstrap/places.js";
import { serverEntry, webEntry } from "../../apps/cli/src/local/entries.ts";
import { freePort } from "../../apps/cli/src/local/ports.ts";

export interface Started extends AsyncDisposable {
  /** The most memory that it has had resident, in MB. */
  peakMb(): number;
}

type Environment = Record<string, string | undefined>;

/** Starts a Node program that says `ready` to its parent, and ends when its parent does. */
async function startProgram(args: string[], env: Environment = {}, cwd = CHECKOUT): Promise<Started> {
  const { PATH, HOME, NODE_OPTIONS, NODE_COMPILE_CACHE } = process.env;
  const child = spawn(process.execPath, args, {
    cwd,
    env: { PATH, HOME, NODE_OPTIONS, NODE_COMPILE_CACHE, NODE_ENV: "production", ...env },
    stdio: ["ignore", "pipe", "pipe", "ipc"],
  });
  let said = "";
  for (const stream of [child.stdout, child.stderr]) stream?.on("data", (text) => (said = (said + text).slice(-4000)));
  const exited = once(child, "exit");
  const [first] = await Promise.race([once(child, "message"), exited]);
  if (first !== "ready") throw new Error(`${args.at(-1)} did not start:\n${said}`);
  return {
    peakMb: () => (Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, "utf8"))?.[1]) * 1024) / 1e6,
    async [Symbol.asyncDispose]() {
      const hadEnded = child.exitCode !== null || child.signalCode !== null;
      child.kill("SIGINT");
      await exited;
      if (hadEnded) throw new Error(`${args.at(-1)} ended before its time:\n${said}`);
    },
  };
}

/** One of `programs/`, on a free port of loopback. */
export async function startListener(name: string, ...args: string[]): Promise<Started & { port: number }> {
  const port = await freePort();
  const started = await startProgram([join(import.meta.dirname, `programs/${name}.ts`), `--port=${port}`, ...args]);
  return { ...started, port };
}

/** One of Remit's servers, as `remit up` starts it. */
export function startServer(name: "gateway" | "worker", env: Environment): Promise<Started> {
  return startProgram(serverEntry(name), env, join(CHECKOUT, "apps", name));
}

/** Each log has had its daily self-check by then, which would otherwise fall into a new install's first minute. */
export async function startWorker({ env, platform }: Install): Promise<Started> {
  while (await signLogs(platform, { stoppedToo: false }));
  await checkLogs(platform, new AbortController().signal);
  return startServer("worker", env);
}

/** The dashboard must have been built. */
export async function startWeb({ env, platform }: Install): Promise<Started & { url: string }> {
  const port = await freePort();
  const entry = webEntry("127.0.0.1", port);
  const own = { REMIT_PORT: String(port), REMIT_AUTH_DATABASE_URL: platform.settings.authDatabaseUrl };
  const started = await startProgram(entry.args, { ...env, ...own, ...entry.env }, join(CHECKOUT, "apps/web"));
  return { ...started, url: `http://127.0.0.1:${port}` };
}

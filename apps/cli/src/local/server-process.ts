import { spawn } from "node:child_process";
import { closeSync, existsSync, openSync, readFileSync, renameSync } from "node:fs";
import type { Socket } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { freePort } from "./ports.ts";
import { recordServer } from "./server-record.ts";

export interface LocalServerOptions {
  dir: string;
  port?: number;
}

export interface LocalServer {
  url: string;
  port: number;
  exited: Promise<void>;
  stop(): Promise<void>;
}

interface ServerPlan extends LocalServerOptions {
  name: string;
  command(port: number): string[];
  url(port: number): string;
  isReady(pid: number, log: string): boolean;
}

const START_MS = 120_000;
const STOP_MS = 30_000;
const PORT_TRIES = 3;

// The server replaces this shell. A watcher beside it sees descriptor 3 close when the launcher dies, even by SIGKILL.
const STOP_WITH_LAUNCHER = '( { read -r _ <&3 || kill -INT $$; } & ); exec "$@" 3<&-';

/** Settings such as PGPORT or PGDATA are meant for the user's own servers, so they are left out. */
export function serverEnvironment(): NodeJS.ProcessEnv {
  return { PATH: process.env.PATH, LD_LIBRARY_PATH: process.env.LD_LIBRARY_PATH, LC_ALL: "C", TZ: "UTC" };
}

export async function startServer(plan: ServerPlan): Promise<LocalServer> {
  const logFile = join(plan.dir, "server.log");
  for (let attempt = 1; ; attempt++) {
    const port = plan.port ?? (await freePort());
    const server = await tryPort(plan, port, logFile);
    if (server) return server;
    const log = readFileSync(logFile, "utf8");
    if (plan.port === undefined && attempt < PORT_TRIES && /already in use/i.test(log)) continue;
    const tail = log.trim().split("\n").slice(-15).join("\n");
    throw new Error(`${plan.name} did not start on port ${port}. The end of ${logFile}:\n${tail}`);
  }
}

async function tryPort(plan: ServerPlan, port: number, logFile: string): Promise<LocalServer | null> {
  if (existsSync(logFile)) renameSync(logFile, `${logFile}.old`);
  const log = openSync(logFile, "a", 0o600);
  // Detached, so that Ctrl-C reaches the launcher alone, which stops the stores last.
  const child = spawn("/bin/sh", ["-c", STOP_WITH_LAUNCHER, "sh", ...plan.command(port)], {
    cwd: "/",
    detached: true,
    env: serverEnvironment(),
    stdio: ["ignore", log, log, "pipe"],
  });
  closeSync(log);
  const { pid } = child;
  if (pid === undefined) throw await new Promise<Error>((resolve) => child.once("error", resolve));
  recordServer(plan.dir, pid);

  const watcher = (child.stdio[3] as Socket).on("error", () => {});
  const exited = new Promise<void>((resolve) => child.once("exit", () => resolve())).then(() => {
    watcher.end("exited\n");
  });
  const stop = async (): Promise<void> => {
    child.kill("SIGINT");
    const timer = setTimeout(() => child.kill("SIGKILL"), STOP_MS);
    await exited;
    clearTimeout(timer);
  };

  const deadline = Date.now() + START_MS;
  while (child.exitCode === null && child.signalCode === null && Date.now() < deadline) {
    if (plan.isReady(pid, readFileSync(logFile, "utf8"))) return { url: plan.url(port), port, exited, stop };
    await sleep(20);
  }
  await stop();
  return null;
}

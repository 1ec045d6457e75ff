import { existsSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { freePort } from "../../src/local/ports.ts";
import { folderWith, startRemit } from "./command.ts";

// A test starts up to three whole installs, and the first of all may have to build the dashboard.
vi.setConfig({ testTimeout: 300_000, hookTimeout: 300_000 });

export async function newInstall(dataDir = join(folderWith(), "data")) {
  return { REMIT_DATA_DIR: dataDir, REMIT_PORT: String(await freePort()) };
}

/** A command that is stopped when the test ends, before its data folder is removed. */
export function startForTest(args: string[], env: Record<string, string>) {
  const command = startRemit(args, { env });
  onTestFinished(async () => {
    await command.stop();
  });
  return command;
}

export async function up(env: Record<string, string>) {
  const command = startForTest(["up"], env);
  return { ...command, url: await command.printed(/^Remit is ready at (\S+)\n/m) };
}

function orEmpty(read: () => string) {
  try {
    return read();
  } catch {
    return "";
  }
}

const stat = (pid: number) => orEmpty(() => readFileSync(`/proc/${pid}/stat`, "utf8").replace(/.*\) /s, "")).split(" ");

export const isAlive = (pid: number) => existsSync(`/proc/${pid}`) && stat(pid)[0] !== "Z";

function childrenOf(parent: number) {
  const all = readdirSync("/proc").map(Number);
  return all.filter((pid) => pid > 0 && Number(stat(pid)[1]) === parent);
}

export function descendantsOf(parent: number): number[] {
  return childrenOf(parent).flatMap((pid) => [pid, ...descendantsOf(pid)]);
}

/** The launcher's child that works in a folder of this name. */
export function serverIn(launcher: number, folder: string) {
  return childrenOf(launcher).find((pid) => orEmpty(() => readlinkSync(`/proc/${pid}/cwd`)).endsWith(`/${folder}`));
}

export async function isHealthy(url: string) {
  return fetch(`${url}/api/v1/health`).then(
    ({ ok }) => ok,
    () => false,
  );
}

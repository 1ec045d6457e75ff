import { setTimeout as sleep } from "node:timers/promises";
import "../../local/quick-imports.js";
import type { Environment } from "../../local/data-folder.ts";
import { readInstall } from "../install.ts";
import { serverCommand, type ServerName } from "../servers.ts";
import { deployedEnvironment, whyNotReady } from "./environment.ts";
import { requireSettings } from "./logins.ts";

export interface ServeOptions {
  host: string;
  /** Seconds. */
  wait: number;
}

/** To leave one out of the server's own variables is not enough, since it could read those of its container. */
function refuseOtherRoles(server: ServerName): void {
  const others = ["DATABASE_URL", ...(server === "web" ? [] : ["REMIT_AUTH_DATABASE_URL"])];
  const held = others.find((name) => process.env[name]);
  if (held) throw new Error(`${held} is set, and \`remit serve ${server}\` must not hold that password. Unset it.`);
}

async function awaitMigration(server: ServerName, environment: Environment, seconds: number): Promise<void> {
  const { createLog, readSettings } = await import("@remit/services/start");
  const { dataDir, appDatabaseUrl, logLevel } = readSettings(environment);
  const log = createLog(server, logLevel, process.stdout);
  const until = Date.now() + seconds * 1000;
  for (let told = ""; ; await sleep(1000)) {
    const cause = await whyNotReady(dataDir, appDatabaseUrl);
    if (!cause) return;
    if (Date.now() >= until) throw new Error(cause);
    if (cause !== told) log.warn({ cause }, "waiting for remit migrate");
    told = cause;
  }
}

/** This process becomes the server, so that a signal has nothing to pass through. */
export async function serve(server: ServerName, { host, wait }: ServeOptions): Promise<void> {
  refuseOtherRoles(server);
  if (server === "web") requireSettings("REMIT_AUTH_DATABASE_URL");
  const environment = await deployedEnvironment(readInstall());
  await awaitMigration(server, environment, wait);

  if (!process.execve) throw new Error("Remit's servers need Linux or macOS.");
  const { cwd, args, env } = serverCommand(server, environment, host);
  process.chdir(cwd);
  process.execve(process.execPath, [process.execPath, ...args], env);
}

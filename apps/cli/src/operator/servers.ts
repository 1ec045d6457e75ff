import { join } from "node:path";
import { CHECKOUT, COMPILED } from "../../bootstrap/places.js";
import type { Environment } from "../local/data-folder.ts";
import { serverEntry, webEntry } from "../local/entries.ts";
import { type NodeServerPlan, startNodeServer } from "../local/node-server.ts";
import { startTogether, supervise } from "../local/supervise.ts";
import { loopbackUrl } from "../settings.ts";
import type { Install } from "./install.ts";
import type { Lifetime } from "./lifetime.ts";

export type ServerName = "web" | "gateway" | "worker";

type ServerCommand = Pick<NodeServerPlan, "cwd" | "args" | "env">;

async function isHealthy(port: number, stop: AbortSignal): Promise<boolean> {
  try {
    const signal = AbortSignal.any([stop, AbortSignal.timeout(10_000)]);
    const response = await fetch(`${loopbackUrl(port)}/api/v1/health`, { signal });
    await response.arrayBuffer();
    return response.ok;
  } catch {
    return false;
  }
}

/** What Node is given to be that server. Each gets only the secrets that it uses. */
export function serverCommand(app: ServerName, environment: Environment, host = "127.0.0.1"): ServerCommand {
  const shared: Environment = { ...environment, NODE_ENV: "production", NODE_COMPILE_CACHE: COMPILED };
  const { REMIT_AUTH_DATABASE_URL: _onlyForSignIn, ...backEnd } = shared;
  const { REMIT_SMTP_URL: _onlyForMail, REMIT_S3_SECRET_ACCESS_KEY: _onlyForFiles, ...nearSandboxes } = backEnd;
  const cwd = join(CHECKOUT, "apps", app);
  if (app !== "web") return { cwd, args: serverEntry(app), env: app === "gateway" ? nearSandboxes : backEnd };
  const { args, env } = webEntry(host, Number(environment.REMIT_PORT));
  return { cwd, args, env: { ...shared, ...env } };
}

/** Starts the gateway, the worker and the dashboard, and keeps them running. */
export async function startServers(
  { dataDir, port }: Install,
  environment: Environment,
  { stack, life, logs }: { stack: AsyncDisposableStack; life: Lifetime; logs: boolean },
): Promise<void> {
  const { readSettings } = await import("@remit/services/start");
  const timing = { signal: life.signal, hurry: life.hurry, drainMs: readSettings(environment).drainSeconds * 1000 };

  function keep(app: ServerName, plan: Pick<NodeServerPlan, "graceMs" | "isReady">) {
    const name = `The ${app === "web" ? "web server" : app}`;
    const logFile = logs ? null : join(dataDir, "logs", `${app}.log`);
    const command = serverCommand(app, environment);
    return supervise(name, () => startNodeServer({ name, logFile, ...command, ...plan, ...timing }), life.fail);
  }

  // They stop in the opposite order: the runs, then the pages on which people answer them, then what the runs talk to.
  await startTogether(stack, [
    keep("gateway", { graceMs: 5000 }),
    keep("web", { graceMs: 5000, isReady: () => isHealthy(port, life.signal) }),
    keep("worker", { graceMs: 30_000 }),
  ]);
}

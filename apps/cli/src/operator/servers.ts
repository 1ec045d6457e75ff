import { join } from "node:path";
import { CHECKOUT, COMPILED } from "../../bootstrap/places.js";
import type { Environment } from "../local/data-folder.ts";
import { SERVER_ENTRY, webEntry } from "../local/entries.ts";
import { type NodeServerPlan, startNodeServer } from "../local/node-server.ts";
import { startTogether, supervise } from "../local/supervise.ts";
import { loopbackUrl } from "../settings.ts";
import type { Install } from "./install.ts";
import type { Lifetime } from "./lifetime.ts";

type Plan = Pick<NodeServerPlan, "args" | "env" | "graceMs" | "isReady">;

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

/** Starts the gateway, the worker and the dashboard, and keeps them running. */
export async function startServers(
  { dataDir, port }: Install,
  environment: Environment,
  { stack, life, logs }: { stack: AsyncDisposableStack; life: Lifetime; logs: boolean },
): Promise<void> {
  const shared: Environment = { ...environment, NODE_ENV: "production", NODE_COMPILE_CACHE: COMPILED };
  const { REMIT_AUTH_DATABASE_URL: _onlyForSignIn, ...backEnd } = shared;
  const { REMIT_SMTP_URL: _onlyForMail, REMIT_S3_SECRET_ACCESS_KEY: _onlyForFiles, ...nearSandboxes } = backEnd;
  const web = webEntry("127.0.0.1", port);

  const { readSettings } = await import("@remit/services/start");
  const timing = { signal: life.signal, hurry: life.hurry, drainMs: readSettings(environment).drainSeconds * 1000 };

  function keep(app: string, plan: Plan) {
    const name = `The ${app === "web" ? "web server" : app}`;
    const place = { cwd: join(CHECKOUT, "apps", app), logFile: logs ? null : join(dataDir, "logs", `${app}.log`) };
    return supervise(name, () => startNodeServer({ name, ...place, ...plan, ...timing }), life.fail);
  }

  // They stop in the opposite order: the runs, then the pages on which people answer them, then what the runs talk to.
  await startTogether(stack, [
    keep("gateway", { args: SERVER_ENTRY, env: nearSandboxes, graceMs: 5000 }),
    keep("web", {
      args: web.args,
      env: { ...shared, ...web.env },
      graceMs: 5000,
      isReady: () => isHealthy(port, life.signal),
    }),
    keep("worker", { args: SERVER_ENTRY, env: backEnd, graceMs: 30_000 }),
  ]);
}

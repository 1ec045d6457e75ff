import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../../bootstrap/progress.js";
import type { Environment } from "../local/data-folder.ts";
import { serverPassword } from "../local/password.ts";
import { startPostgres } from "../local/postgres.ts";
import "../local/quick-imports.js";
import { startRedis } from "../local/redis.ts";
import type { LocalServer } from "../local/server-process.ts";
import { startTogether, supervise } from "../local/supervise.ts";
import { allEnded } from "./all-ended.ts";
import { baseEnvironment, type Install } from "./install.ts";
import type { Lifetime } from "./lifetime.ts";

const PRIVATE_DATABASE = "remit";

async function provision({ dataDir, databaseUrl }: Install, adminUrl: string): Promise<Environment> {
  const { provisionDatabase } = await import("@remit/db");
  const roles = join(dataDir, "roles");
  mkdirSync(roles, { recursive: true, mode: 0o700 });
  try {
    const name = databaseUrl ? undefined : PRIVATE_DATABASE;
    const { appUrl, authUrl } = await provisionDatabase({ adminUrl, password: serverPassword(roles), name });
    return { REMIT_APP_DATABASE_URL: appUrl, REMIT_AUTH_DATABASE_URL: authUrl };
  } catch (error) {
    const next = databaseUrl
      ? "Check that DATABASE_URL names a running server, an existing database, and a role that may create roles."
      : `See ${join(dataDir, "postgres", "server.log")}.`;
    throw new Error(`The database could not be prepared: ${messageOf(error)}\n${next}`);
  }
}

/** Brings up PostgreSQL, Redis, the schema and the keys, and returns the settings that reach them. */
export async function startStores(install: Install, stack: AsyncDisposableStack, life: Lifetime): Promise<Environment> {
  const { dataDir, databaseUrl, redisUrl } = install;
  // The other servers hold its address, so it comes back on the same port.
  const keep = (name: string, start: typeof startRedis, folder: string) =>
    supervise<LocalServer>(name, (last) => start({ dir: join(dataDir, folder), port: last?.port }), life.fail);
  const starting = startTogether(stack, [
    databaseUrl ? Promise.resolve(null) : keep("PostgreSQL", startPostgres, "postgres"),
    redisUrl ? Promise.resolve(null) : keep("Redis", startRedis, "redis"),
  ]);
  // Loaded while the servers start.
  const loading = import("@remit/services/start");
  const [[postgres, redis], { checkSettingNames, ensureKeys, OPERATOR_SETTINGS, readSettings }] = await allEnded([
    starting,
    loading,
  ]);
  life.signal.throwIfAborted();
  // The servers would never see a misspelt name.
  checkSettingNames(process.env);

  const database = await provision(install, String(databaseUrl ?? postgres?.first.url));
  const environment = {
    ...baseEnvironment(install, OPERATOR_SETTINGS),
    ...database,
    REDIS_URL: String(redisUrl ?? redis?.first.url),
  };
  ensureKeys(dataDir, readSettings(environment));
  return environment;
}

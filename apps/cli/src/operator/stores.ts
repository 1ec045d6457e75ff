import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Environment, RESTORING } from "../local/data-folder.ts";
import { startPostgres } from "../local/postgres.ts";
import "../local/quick-imports.js";
import { startRedis } from "../local/redis.ts";
import type { LocalServer } from "../local/server-process.ts";
import { startTogether, supervise } from "../local/supervise.ts";
import { allEnded } from "./all-ended.ts";
import { baseEnvironment, type Install } from "./install.ts";
import type { Lifetime } from "./lifetime.ts";

/** Migrates the database, by default all the way, and gives the settings that reach the stores. */
type Migrate = (upTo?: number) => Promise<Environment>;

/** Brings up PostgreSQL and Redis, and puts nothing in them. */
export async function startEmptyStores(
  install: Install,
  stack: AsyncDisposableStack,
  life: Lifetime,
): Promise<Migrate> {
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
  const [[postgres, redis], { checkSettingNames, OPERATOR_SETTINGS }] = await allEnded([starting, loading]);
  life.signal.throwIfAborted();
  // The servers would never see a misspelt name.
  checkSettingNames(process.env);

  const { provision } = await import("./database.ts");
  return async (upTo) => ({
    ...baseEnvironment(install, OPERATOR_SETTINGS),
    ...(await provision(install, String(databaseUrl ?? postgres?.first.url), upTo)),
    REDIS_URL: String(redisUrl ?? redis?.first.url),
  });
}

/** Brings up PostgreSQL, Redis, the schema and the keys, and returns the settings that reach them. */
export async function startStores(install: Install, stack: AsyncDisposableStack, life: Lifetime): Promise<Environment> {
  const { dataDir } = install;
  if (existsSync(join(dataDir, RESTORING))) {
    throw new Error(`A restore into ${dataDir} was cut short. Run \`remit restore\` again, with an empty database.`);
  }
  const migrate = await startEmptyStores(install, stack, life);
  const environment = await migrate();
  const { ensureKeys, readSettings } = await import("@remit/services/start");
  ensureKeys(dataDir, readSettings(environment));
  return environment;
}

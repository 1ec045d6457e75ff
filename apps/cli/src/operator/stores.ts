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

/** Each gives the settings that reach the stores. */
interface BareStores {
  /** By default all the way. */
  migrate(this: void, upTo?: number): Promise<Environment>;
  asTheyAre(this: void): Promise<Environment>;
}

/** Brings up PostgreSQL and Redis, and puts nothing in them. */
export async function startBareStores(
  install: Install,
  stack: AsyncDisposableStack,
  life: Lifetime,
): Promise<BareStores> {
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

  const { existingLogins, provision } = await import("./database.ts");
  const adminUrl = String(databaseUrl ?? postgres?.first.url);
  const rest = { ...baseEnvironment(install, OPERATOR_SETTINGS), REDIS_URL: String(redisUrl ?? redis?.first.url) };
  return {
    migrate: async (upTo) => ({ ...rest, ...(await provision(install, adminUrl, upTo)) }),
    asTheyAre: async () => ({ ...rest, ...(await existingLogins(install, adminUrl)) }),
  };
}

function refuseCutRestore(dataDir: string): void {
  if (!existsSync(join(dataDir, RESTORING))) return;
  throw new Error(`A restore into ${dataDir} was cut short. Run \`remit restore\` again, with an empty database.`);
}

/** Makes no database, and migrates none. */
export async function startExistingStores(
  install: Install,
  stack: AsyncDisposableStack,
  life: Lifetime,
): Promise<Environment> {
  const { dataDir, databaseUrl } = install;
  refuseCutRestore(dataDir);
  if (!databaseUrl && !existsSync(join(dataDir, "postgres"))) {
    throw new Error(
      `${dataDir} has no database of its own. Set DATABASE_URL, and the other settings that Remit runs with.`,
    );
  }
  return (await startBareStores(install, stack, life)).asTheyAre();
}

/** Brings up PostgreSQL, Redis, the schema and the keys, and returns the settings that reach them. */
export async function startStores(install: Install, stack: AsyncDisposableStack, life: Lifetime): Promise<Environment> {
  const { dataDir } = install;
  refuseCutRestore(dataDir);
  const { migrate } = await startBareStores(install, stack, life);
  const environment = await migrate();
  const { ensureKeys, readSettings } = await import("@remit/services/start");
  ensureKeys(dataDir, readSettings(environment));
  return environment;
}

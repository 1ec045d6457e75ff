import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startPostgres } from "../../src/local/postgres.ts";
import { startRedis } from "../../src/local/redis.ts";

/** One PostgreSQL and one Redis server for the whole test run. Each test file makes a database of its own. */
export default async function setup() {
  const dir = mkdtempSync(join(tmpdir(), "remit-servers-"));
  // Its data is thrown away, and autovacuum would keep visiting each finished file's database.
  const postgres = await startPostgres({ dir: join(dir, "postgres") }, ["fsync=off", "autovacuum=off"]);
  const redis = await startRedis({ dir: join(dir, "redis") }).catch(async (error: unknown) => {
    await postgres.stop();
    throw error;
  });
  process.env.REMIT_TEST_DATABASE_URL = postgres.url;
  process.env.REMIT_TEST_REDIS_URL = redis.url;
  return async () => {
    await Promise.all([postgres.stop(), redis.stop()]);
    rmSync(dir, { recursive: true, force: true });
  };
}

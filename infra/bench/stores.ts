import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ensureServerPrograms } from "../../apps/cli/src/local/needs.ts";
import { startPostgres } from "../../apps/cli/src/local/postgres.ts";
import { startRedis } from "../../apps/cli/src/local/redis.ts";

/** A PostgreSQL and a Redis as `remit up` starts them, with fsync and autovacuum on, for the installs made from now on. */
export async function startStores(): Promise<AsyncDisposable> {
  await ensureServerPrograms({ postgres: true, redis: true });
  await using stack = new AsyncDisposableStack();
  const dir = mkdtempSync(join(tmpdir(), "remit-bench-"));
  stack.defer(() => rmSync(dir, { recursive: true, force: true }));
  const postgres = stack.adopt(await startPostgres({ dir: join(dir, "postgres") }), (server) => server.stop());
  const redis = stack.adopt(await startRedis({ dir: join(dir, "redis") }), (server) => server.stop());
  process.env.REMIT_TEST_DATABASE_URL = postgres.url;
  process.env.REMIT_TEST_REDIS_URL = redis.url;
  return stack.move();
}

import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInstall, type Install, type Server, startServer } from "@remit/testkit/stack";
import { Redis } from "ioredis";
import postgres, { type Sql } from "postgres";
import { startPostgres } from "../../apps/cli/src/local/postgres.ts";
import { startRedis } from "../../apps/cli/src/local/redis.ts";
import { allEnded } from "../../apps/cli/src/operator/all-ended.ts";

export const SERVERS = ["gateway 1", "gateway 2", "worker 1", "worker 2"] as const;
export type ServerName = (typeof SERVERS)[number];

export interface Cluster extends AsyncDisposable {
  install: Install;
  /** The superuser's connection. */
  admin: Sql;
  /** Of the process that now has this name. */
  logOf(name: ServerName): string;
  /** Of every process, living or killed. */
  allLogs(): string;
  /** Returns once another has taken its place. */
  kill(name: ServerName): Promise<void>;
  flushRedis(): Promise<void>;
  /** After a crash, it must replay its write-ahead log. */
  restartPostgres(crash: boolean): Promise<void>;
  stopServers(): Promise<void>;
}

/** Few places, so that a killed worker takes few runs with it. */
const SETTINGS = {
  REMIT_SANDBOX: "bubblewrap",
  REMIT_MAX_RUNS: "3",
  REMIT_SPARE_RUNS: "0",
  REMIT_LEASE_SECONDS: "6",
  REMIT_LOG_LEVEL: "info",
};

/** Two gateways and two workers, with a PostgreSQL and a Redis that nothing else uses. */
export async function startCluster(): Promise<Cluster> {
  await using stack = new AsyncDisposableStack();
  const dir = mkdtempSync(join(tmpdir(), "remit-chaos-"));
  stack.defer(() => rmSync(dir, { recursive: true, force: true }));
  let database = await startPostgres({ dir: join(dir, "postgres") });
  stack.defer(() => database.stop());
  const redis = stack.adopt(await startRedis({ dir: join(dir, "redis") }), (server) => server.stop());
  const stores = { REMIT_TEST_DATABASE_URL: database.url, REMIT_TEST_REDIS_URL: redis.url };
  const install = stack.adopt(await createInstall(SETTINGS, stores), (made) => made.close());
  const admin = stack.adopt(postgres(install.adminUrl, { max: 2, onnotice: () => {} }), (sql) =>
    sql.end({ timeout: 1 }),
  );

  const started: Server[] = [];
  const current = new Map<ServerName, Server>();
  async function start(name: ServerName): Promise<void> {
    const server = await startServer(name.startsWith("gateway") ? "gateway" : "worker", install.env);
    started.push(server);
    current.set(name, server);
  }
  const stopServers = async (): Promise<void> => {
    await Promise.all(started.map((server) => server.stop()));
  };
  stack.defer(stopServers);
  await allEnded(SERVERS.map(start));

  const owned = stack.move();
  return {
    install,
    admin,
    stopServers,
    logOf: (name) => current.get(name)?.log() ?? "",
    allLogs: () => started.map((server) => server.log()).join(""),
    async kill(name) {
      await current.get(name)?.stop("SIGKILL");
      await start(name);
    },
    async flushRedis() {
      const client = new Redis(redis.url);
      await client.flushall().finally(() => client.disconnect());
    },
    async restartPostgres(crash) {
      const pid = Number.parseInt(readFileSync(join(dir, "postgres/data/postmaster.pid"), "utf8"));
      process.kill(pid, crash ? "SIGQUIT" : "SIGINT");
      await database.exited;
      database = await startPostgres({ dir: join(dir, "postgres"), port: database.port });
    },
    [Symbol.asyncDispose]: () => owned.disposeAsync(),
  };
}

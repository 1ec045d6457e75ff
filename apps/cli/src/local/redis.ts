import { mkdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { serverPassword } from "./password.ts";
import { findProgram } from "../../bootstrap/path.js";
import { type LocalServer, type LocalServerOptions, startServer } from "./server-process.ts";
import { stopOrphan } from "./server-record.ts";

/** Keeps nothing on disk: PostgreSQL is the only truth. */
export async function startRedis(options: LocalServerOptions): Promise<LocalServer> {
  const program = findProgram("valkey-server", "redis-server");
  if (!program) throw new Error("Neither valkey-server nor redis-server is on PATH. Install one, or set REDIS_URL.");
  const dir = resolve(options.dir);
  mkdirSync(dir, { recursive: true, mode: 0o700 });
  await stopOrphan("Redis", dir);

  const password = serverPassword(dir);
  const config = join(dir, "redis.conf");
  const settings = [
    "bind 127.0.0.1",
    `requirepass ${password}`,
    `dir ${JSON.stringify(dir)}`,
    'save ""',
    "appendonly no",
    "maxmemory-policy noeviction",
  ];
  writeFileSync(config, `${settings.join("\n")}\n`, { mode: 0o600 });

  return startServer({
    name: "Redis",
    dir,
    port: options.port,
    command: (port) => [program, config, "--port", String(port)],
    url: (port) => `redis://:${password}@127.0.0.1:${port}`,
    isReady: (_pid, log) => /ready to accept connections/i.test(log),
  });
}

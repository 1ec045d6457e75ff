import { execFile } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { serverPassword } from "./password.ts";
import { type Account, chooseAccount, handOver } from "./postgres-account.ts";
import { findPostgres } from "./postgres-programs.ts";
import { type LocalServer, type LocalServerOptions, serverEnvironment, startServer } from "./server-process.ts";
import { stopOrphan } from "./server-record.ts";

const STAGING_PREFIX = "initdb-";
const SETTINGS = ["listen_addresses=127.0.0.1", "unix_socket_directories=", "max_connections=200", "fsync=on"];

/** The URL is the superuser's, for the database `postgres`. `settings` take the place of the usual ones. */
export async function startPostgres(options: LocalServerOptions, settings: string[] = []): Promise<LocalServer> {
  const dir = resolve(options.dir);
  const data = join(dir, "data");
  // Others may pass through, since under root the server runs as another account. Each file inside is private.
  mkdirSync(dir, { recursive: true, mode: 0o711 });

  const previous = await stopOrphan("PostgreSQL", dir);
  // PostgreSQL would take any process that has since been given this id for a running server.
  if (previous !== null && readLock(data).pid === previous) rmSync(join(data, "postmaster.pid"), { force: true });

  const exists = existsSync(data);
  if (exists && !existsSync(join(dir, "password"))) {
    throw new Error(`The password of the database in ${data} is missing. Restore ${join(dir, "password")}.`);
  }
  const programs = findPostgres(
    exists ? { path: data, major: Number(readFileSync(join(data, "PG_VERSION"), "utf8")) } : null,
  );
  const account = chooseAccount(programs, dir);
  const password = serverPassword(dir);
  if (!exists) await createCluster(dir, programs, account, password);
  handOver(data, account);

  return startServer({
    name: "PostgreSQL",
    dir,
    port: options.port,
    command: (port) => [
      ...account.prefix,
      join(programs, "postgres"),
      "-D",
      data,
      ...[...SETTINGS, ...settings, `port=${port}`].flatMap((setting) => ["-c", setting]),
    ],
    url: (port) => `postgres://postgres:${password}@127.0.0.1:${port}/postgres`,
    isReady: (pid) => {
      const lock = readLock(data);
      return lock.pid === pid && lock.status === "ready";
    },
  });
}

function readLock(data: string): { pid?: number; status?: string } {
  try {
    const lines = readFileSync(join(data, "postmaster.pid"), "utf8").split("\n");
    return { pid: Number(lines[0]), status: lines[7]?.trim() };
  } catch {
    return {};
  }
}

/** Builds the cluster aside and renames it into place, so that `data` is whole or absent. */
async function createCluster(dir: string, programs: string, account: Account, password: string): Promise<void> {
  for (const name of readdirSync(dir)) {
    if (name.startsWith(STAGING_PREFIX)) rmSync(join(dir, name), { recursive: true, force: true, maxRetries: 10 });
  }
  const staging = mkdtempSync(join(dir, STAGING_PREFIX));
  try {
    writeFileSync(join(staging, "password"), password, { mode: 0o600 });
    handOver(staging, account);
    const [program, ...args] = [
      ...account.prefix,
      join(programs, "initdb"),
      `--pgdata=${join(staging, "data")}`,
      `--pwfile=${join(staging, "password")}`,
      "--username=postgres",
      "--auth=scram-sha-256",
      "--encoding=UTF8",
      "--locale=C",
    ];
    await promisify(execFile)(program, args, { cwd: "/", env: serverEnvironment() }).catch(
      (error: Error & { stderr?: string }) => {
        throw new Error(`PostgreSQL could not create a database in ${dir}:\n${error.stderr || error.message}`);
      },
    );
    renameSync(join(staging, "data"), join(dir, "data"));
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}

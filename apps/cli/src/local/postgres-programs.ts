import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { findPrograms, isProgram } from "../../bootstrap/path.js";

const OLDEST_MAJOR = 15;
const DEBIAN_ROOT = "/usr/lib/postgresql";

function candidateFolders(): string[] {
  const onPath = findPrograms("postgres").map((program) => dirname(realpathSync(program)));
  const debian = existsSync(DEBIAN_ROOT) ? readdirSync(DEBIAN_ROOT).toSorted((a, b) => Number(b) - Number(a)) : [];
  const folders = new Set([...onPath, ...debian.map((version) => join(DEBIAN_ROOT, version, "bin"))]);
  return [...folders].filter((folder) => isProgram(join(folder, "postgres")) && isProgram(join(folder, "initdb")));
}

function majorVersion(folder: string): number {
  const { stdout } = spawnSync(join(folder, "postgres"), ["--version"], { encoding: "utf8" });
  return Number(/\(PostgreSQL\) (\d+)/.exec(stdout)?.[1]);
}

export function hasPostgres(): boolean {
  return candidateFolders().some((folder) => majorVersion(folder) >= OLDEST_MAJOR);
}

/** The folder that holds `postgres` and `initdb`. A cluster opens only under the major version that made it. */
export function findPostgres(cluster: { path: string; major: number } | null): string {
  for (const folder of candidateFolders()) {
    const major = majorVersion(folder);
    if (cluster ? major === cluster.major : major >= OLDEST_MAJOR) return folder;
  }
  throw new Error(
    cluster
      ? `The database in ${cluster.path} was made by PostgreSQL ${cluster.major}, which is not installed. ` +
          `Put PostgreSQL ${cluster.major} on PATH, or convert the database with pg_upgrade.`
      : `PostgreSQL ${OLDEST_MAJOR} or later is not on PATH. Install it, or set DATABASE_URL.`,
  );
}

import { conda, type Program, system } from "../../bootstrap/installers.js";
import { findProgram, isAtLeast } from "../../bootstrap/path.js";
import { installPrograms, requirePrograms } from "../../bootstrap/programs.js";
import { hasPostgres } from "./postgres-programs.ts";

const POSTGRES: Program = {
  name: "PostgreSQL",
  isInstalled: hasPostgres,
  // Pinned, since a database opens only under the major version that made it.
  conda: { spec: "postgresql=18", programs: ["initdb", "psql", "pg_dump", "postgres"] },
  apt: "postgresql",
  dnf: "postgresql-server",
  otherwise: "set DATABASE_URL to a server of version 15 or later",
};

const REDIS: Program = {
  name: "Redis",
  isInstalled: () => findProgram("valkey-server", "redis-server") !== undefined,
  conda: { spec: "valkey-server", programs: ["valkey-server"] },
  apt: "redis-server",
  dnf: "valkey",
  otherwise: "set REDIS_URL",
};

const GIT: Program = {
  name: "git",
  isInstalled: () => findProgram("git") !== undefined,
  conda: { spec: "git", programs: ["git"] },
  apt: "git",
  dnf: "git",
  otherwise: "put it on PATH",
};

const BUBBLEWRAP: Program = {
  name: "bubblewrap",
  isInstalled: () => Boolean(process.env.REMIT_BWRAP) || isAtLeast("bwrap", 0, 8),
  conda: { spec: "bubblewrap", programs: ["bwrap"] },
  apt: "bubblewrap",
  dnf: "bubblewrap",
  otherwise: "set REMIT_BWRAP to version 0.8 or later",
};

const wantsBubblewrap = (): boolean =>
  (process.env.REMIT_SANDBOX || (process.platform === "linux" ? "bubblewrap" : "")) === "bubblewrap";

/** For an operator who has not chosen. With neither installed, bubblewrap is the easier one to get. */
export function usualSandbox(platform: string = process.platform): "bubblewrap" | "docker" {
  return platform === "linux" && (BUBBLEWRAP.isInstalled() || !findProgram("docker")) ? "bubblewrap" : "docker";
}

export interface Needs {
  postgres: boolean;
  redis: boolean;
}

const storesFor = ({ postgres, redis }: Needs): Program[] => [
  ...(postgres ? [POSTGRES] : []),
  ...(redis ? [REDIS] : []),
];

export function missingPrograms(needs: Needs): string[] {
  return [GIT, ...storesFor(needs)].filter((program) => !program.isInstalled()).map(({ name }) => name);
}

export async function ensureServerPrograms(needs: Needs): Promise<void> {
  // A sandbox sees only the system's git, so that one is worth more.
  await requirePrograms([GIT], [system, conda]);
  const missing = await installPrograms([...storesFor(needs), ...(wantsBubblewrap() ? [BUBBLEWRAP] : [])]);
  // Without bubblewrap the records can still be read, and the sandbox check says what to do.
  await requirePrograms(
    missing.filter((program) => program !== BUBBLEWRAP),
    [],
  );
}

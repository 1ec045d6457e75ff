import { spawnSync } from "node:child_process";
import { lchownSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";

const NOBODY = 65534;

export interface Account {
  /** Put before a command to run it under this account. */
  prefix: string[];
  /** Who must own the account's files; null when the launcher is not root. */
  owner: number | null;
}

const AS_NOBODY = ["setpriv", `--reuid=${NOBODY}`, `--regid=${NOBODY}`, "--clear-groups", "--no-new-privs"];

function nobodyWith(capability: string): Account {
  // Without the secure bit, access(2) ignores the capability, and PostgreSQL checks its own programs with that call.
  const keep = [`--inh-caps=+${capability}`, `--ambient-caps=+${capability}`, "--securebits=+no_setuid_fixup"];
  return { prefix: [...AS_NOBODY, ...keep], owner: NOBODY };
}

// Least privilege first. All but the first can pass through a folder that only root may enter.
const ACCOUNTS_FOR_ROOT: Account[] = [
  { prefix: AS_NOBODY, owner: NOBODY },
  nobodyWith("dac_read_search"),
  { prefix: ["unshare", "--user", `--map-user=${NOBODY}`, `--map-group=${NOBODY}`], owner: 0 },
  nobodyWith("dac_override"),
];

/** PostgreSQL refuses to run as root, so root needs another account that can reach the programs and the data. */
export function chooseAccount(programs: string, dir: string): Account {
  if (process.getuid?.() !== 0) return { prefix: [], owner: null };
  const probe = ["/bin/sh", "-c", 'cd "$1" && "$2" --version', "sh", dir, join(programs, "postgres")];
  const account = ACCOUNTS_FOR_ROOT.find(
    ({ prefix: [program = "", ...options] }) => spawnSync(program, [...options, ...probe]).status === 0,
  );
  if (account) return account;
  throw new Error(
    `PostgreSQL does not run as root, and no other account can reach ${dir} and ${programs}. ` +
      "Install util-linux (for setpriv), run Remit as an ordinary user, or set DATABASE_URL.",
  );
}

export function handOver(folder: string, { owner }: Account): void {
  if (owner === null || statSync(folder).uid === owner) return;
  for (const entry of readdirSync(folder, { recursive: true, withFileTypes: true })) {
    lchownSync(join(entry.parentPath, entry.name), owner, owner);
  }
  // Last, so that an interrupted hand-over is repeated.
  lchownSync(folder, owner, owner);
}

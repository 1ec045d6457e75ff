import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** By path. Null deletes the file, and `{ submodule }` points to that commit. */
export type Files = Record<string, string | Buffer | { submodule: string } | null>;

export interface Pull {
  number: number;
  title: string;
  body: string | null;
  head: { ref: string; sha: string };
  base: { ref: string };
  state: "open" | "closed";
  /** Set if its head is in another repository. */
  fork?: "present" | "deleted" | undefined;
  updatedAt?: Date;
}

export interface Comment {
  id: number;
  /** The number of its pull request. */
  on: number;
  body: string;
  user: { login: string; type: "User" | "Bot" };
}

export interface Check {
  id: number;
  name: string;
  head_sha: string;
  app: { id: number };
  status: string;
  conclusion: string | null;
  external_id?: string;
  details_url?: string;
  output?: { title: string; summary: string };
}

export interface HostedRepository {
  id: number;
  /** As `owner/name`. */
  name: string;
  url: string;
  private: boolean;
  /** The bare repository. */
  path: string;
  pulls: Pull[];
  comments: Comment[];
  checks: Check[];
  /** By login. */
  roles: Record<string, "admin" | "maintain" | "write" | "triage" | "read">;
  git(this: void, ...args: string[]): string;
  /** Adds a commit to a branch, which starts from `main` if it is new, and gives its id. */
  commit(this: void, files: Files, branch?: string): string;
  /** Each branch with its commit. */
  branches(this: void): Record<string, string>;
}

// GitHub's ids have outgrown 32 bits.
let lastId = 2 ** 32;
export const nextId = (): number => ++lastId;

// GitHub's rule, in its words.
const WORKFLOW_RULE = `#!/bin/sh
while read old new ref; do
  file=$(git log --format= --name-only $new --not --all -- .github/workflows | head -n 1)
  [ -z "$file" ] || [ -z "$WITHOUT_WORKFLOWS" ] && continue
  echo "refusing to allow a GitHub App to create or update workflow \\\`$file\\\` without \\\`workflows\\\` permission"
  exit 1
done
`;

export function createRepository(root: string, origin: string, name: string, isPrivate: boolean): HostedRepository {
  const path = join(root, `${name}.git`);
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1", GIT_DIR: path };
  const run = (args: string[], input?: Buffer): string =>
    execFileSync("git", args, { env, input, encoding: "utf8", stdio: "pipe", maxBuffer: 2 ** 28 }).trim();
  mkdirSync(join(path, "hooks"), { recursive: true });
  run(["init", "--bare", "--template=", "--initial-branch=main"]);
  writeFileSync(join(path, "hooks", "pre-receive"), WORKFLOW_RULE, { mode: 0o755 });

  function branches(): Record<string, string> {
    const lines = run(["for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/heads"]).split("\n");
    return Object.fromEntries(lines.filter(Boolean).map((line) => line.split(" ") as [string, string]));
  }

  function commit(files: Files, branch = "main"): string {
    const heads = branches();
    const parent = heads[branch] ?? heads.main;
    const changes = Object.entries(files).flatMap(([file, content]): (string | Buffer)[] => {
      if (content === null) return [`D ${file}\n`];
      if (typeof content === "object" && "submodule" in content) return [`M 160000 ${content.submodule} ${file}\n`];
      return [`M 100644 inline ${file}\ndata ${Buffer.byteLength(content)}\n`, content, "\n"];
    });
    const header = `commit refs/heads/${branch}\ncommitter Test <test@example.com> now\ndata 6\nChange\n`;
    const stream = [header, parent ? `from ${parent}\n` : "", ...changes].map((part) => Buffer.from(part));
    run(["fast-import", "--quiet", "--date-format=now"], Buffer.concat(stream));
    return run(["rev-parse", `refs/heads/${branch}`]);
  }

  const git = (...args: string[]): string => run(args);
  const url = `${origin}/${name}.git`;
  const empty = { pulls: [], comments: [], checks: [], roles: {} };
  return { id: nextId(), name, url, private: isPrivate, path, ...empty, git, commit, branches };
}

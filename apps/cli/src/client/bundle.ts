import { existsSync } from "node:fs";
import { cp, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { findRepository, git } from "./git.ts";

export interface Bundle {
  file: string;
  root: string;
  /** What a person should know about what was packed. */
  notes: string[];
}

type Git = (...args: string[]) => Promise<string>;

// Each of these would write into the repository, or run one of its hooks.
const HANDS_OFF = ["core.hooksPath=/dev/null", "core.fsmonitor=false", "core.splitIndex=false", "core.safecrlf=false"];
const IDENTITY = Object.fromEntries(
  ["AUTHOR", "COMMITTER"].flatMap((role) => [
    [`GIT_${role}_NAME`, "Remit"],
    [`GIT_${role}_EMAIL`, "remit@example.com"],
  ]),
);

/** git as the repository's owner has set it up, but writing its index and its objects into `scratch`. */
async function borrow(root: string, scratch: string): Promise<Git> {
  const pathOf = async (name: string) => resolve(root, await git(root, ["rev-parse", "--git-path", name]));
  const format = await git(root, ["rev-parse", "--show-object-format"]);
  await git(scratch, ["init", "--bare", "--template=", `--object-format=${format}`]);
  await writeFile(join(scratch, "objects/info/alternates"), `${await pathOf("objects")}\n`);
  const index = await pathOf("index");
  // git compares the index's own time with each file's, to notice an edit made in the same instant.
  if (existsSync(index)) await cp(index, join(scratch, "index"), { preserveTimestamps: true });
  const env = { ...IDENTITY, GIT_INDEX_FILE: join(scratch, "index"), GIT_OBJECT_DIRECTORY: join(scratch, "objects") };
  return (...args) => git(root, [...HANDS_OFF.flatMap((setting) => ["-c", setting]), ...args], env);
}

async function hasWholeHistory(run: Git): Promise<boolean> {
  if ((await run("rev-parse", "--is-shallow-repository")) === "true") return false;
  return !(await run("config", "--get-regexp", "^remote\\..*\\.promisor$").catch(() => ""));
}

/**
 * Packs a local repository into a bundle in the empty folder `scratch`. Its HEAD is `ref`, or without one the work
 * tree as it stands. The repository's index, refs, objects and files are left as they were.
 */
export async function createBundle(folder: string, ref: string | undefined, scratch: string): Promise<Bundle> {
  const { root, bare } = await findRepository(folder);
  const run = await borrow(root, scratch);
  const notes: string[] = [];

  const base = await run("rev-parse", "--verify", "--end-of-options", `${ref ?? "HEAD"}^{commit}`).catch(() => null);
  const fromWorkTree = ref === undefined && !bare;
  if (!base && !fromWorkTree) {
    throw new Error(`${root} has no branch, tag or commit called ${ref ?? "HEAD"}. See \`git branch --all\`.`);
  }
  const baseTree = base && (await run("rev-parse", `${base}^{tree}`));
  if (fromWorkTree) await run("add", "--all");
  const tree = String(fromWorkTree ? await run("write-tree") : baseTree);

  if (baseTree && tree !== baseTree) {
    const changed = (await run("diff-tree", "-r", "--name-only", baseTree, tree)).split("\n").length;
    notes.push(`It includes uncommitted changes to ${changed} ${changed === 1 ? "file" : "files"}.`);
  }
  if (/^160000 /m.test(await run("ls-tree", "-r", tree)))
    notes.push("Submodules and nested repositories are left out.");
  const parent = base && (await hasWholeHistory(run)) ? base : null;
  if (base && !parent) notes.push("This clone is shallow or partial, so its history is left out.");

  const message = parent ? "Uncommitted changes" : "Files as uploaded";
  const commit = () => run("commit-tree", "--no-gpg-sign", "-m", message, ...(parent ? ["-p", parent] : []), tree);
  const head = parent && tree === baseTree ? parent : await commit();
  await writeFile(join(scratch, "HEAD"), `${head}\n`);
  const file = join(scratch, "upload.bundle");
  await git(scratch, ["bundle", "create", "--quiet", file, "HEAD"], { GIT_DIR: scratch });
  return { file, root, notes };
}

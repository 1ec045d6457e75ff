import { chmodSync, existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createBundle } from "../src/client/bundle.ts";
import { resourceName } from "../src/client/git.ts";
import { commit, folderWith, git, repositoryWith, writeFiles } from "./support/command.ts";

async function uploaded(folder: string, ref?: string) {
  const { file, notes } = await createBundle(folder, ref, folderWith());
  const clone = folderWith();
  git(clone, "clone", file, ".");
  git(clone, "fsck", "--full");
  const names = git(clone, "ls-files").split("\n");
  const files = Object.fromEntries(names.map((name) => [name, readFileSync(join(clone, name), "utf8")]));
  return { files, notes, history: git(clone, "rev-list", "HEAD").split("\n") };
}

function snapshot(folder: string) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map((entry) => join(entry.parentPath, entry.name));
  return Object.fromEntries(paths.map((path) => [path, readFileSync(path, "hex")]));
}

test("a clean repository is uploaded as its own commit", async () => {
  const repository = repositoryWith({ "a.txt": "one" });
  expect(await uploaded(repository)).toEqual({
    files: { "a.txt": "one" },
    notes: [],
    history: [git(repository, "rev-parse", "HEAD")],
  });
});

test("uncommitted changes are included, ignored files are not, and no byte of the repository changes", async () => {
  const repository = repositoryWith({ ".gitignore": ".env\n", "edited.txt": "old", "gone.txt": "old" });
  git(repository, "config", "core.splitIndex", "true");
  git(writeFiles(repository, { "staged.txt": "staged" }), "add", "staged.txt");
  rmSync(join(repository, "gone.txt"));
  writeFiles(repository, {
    "edited.txt": "new",
    "src/untracked.txt": "new",
    ".env": "private",
    "excluded.txt": "private",
    ".git/info/exclude": "excluded.txt\n",
    ".git/hooks/post-index-change": "#!/bin/sh\ntouch hook-ran\n",
  });
  chmodSync(join(repository, ".git/hooks/post-index-change"), 0o755);
  const before = snapshot(repository);

  const { files, notes, history } = await uploaded(join(repository, "src"));
  expect(files).toEqual({
    ".gitignore": ".env\n",
    "edited.txt": "new",
    "staged.txt": "staged",
    "src/untracked.txt": "new",
  });
  expect(notes).toEqual(["It includes uncommitted changes to 4 files."]);
  expect(history[1]).toBe(git(repository, "rev-parse", "HEAD"));
  expect(existsSync(join(repository, "hook-ran"))).toBe(false);
  expect(snapshot(repository)).toEqual(before);
});

test("other branches stay on the machine, and a ref is uploaded without the work tree", async () => {
  const repository = repositoryWith({ "a.txt": "main" });
  git(repository, "switch", "--create", "other");
  const other = commit(repository, { "a.txt": "other" });
  git(repository, "switch", "main");
  writeFiles(repository, { "a.txt": "dirty" });
  expect((await uploaded(repository)).history).not.toContain(other);
  expect(await uploaded(repository, "other")).toMatchObject({ files: { "a.txt": "other" }, notes: [] });
  await expect(uploaded(repository, "missing")).rejects.toThrow(/no branch, tag or commit called missing/);
});

test("a shallow clone is uploaded without its history", async () => {
  const origin = repositoryWith({ "a.txt": "one" });
  commit(origin, { "a.txt": "two" });
  const shallow = folderWith();
  git(shallow, "clone", "--depth=1", `file://${origin}`, ".");
  const { files, notes, history } = await uploaded(shallow);
  expect([files, history.length]).toEqual([{ "a.txt": "two" }, 1]);
  expect(notes).toEqual([expect.stringContaining("shallow")]);
});

test("a linked work tree, a bare repository, SHA-256 and a repository with no commit all work", async () => {
  const origin = repositoryWith({ "a.txt": "one" });
  const [linked, bare, fresh] = [join(folderWith(), "linked"), folderWith(), folderWith({ "a.txt": "fresh" })];
  git(origin, "worktree", "add", linked);
  git(bare, "clone", "--bare", origin, ".");
  git(fresh, "init");
  expect((await uploaded(writeFiles(linked, { "a.txt": "linked" }))).files).toEqual({ "a.txt": "linked" });
  expect((await uploaded(bare)).files).toEqual({ "a.txt": "one" });
  expect((await uploaded(fresh)).files).toEqual({ "a.txt": "fresh" });

  const sha256 = repositoryWith({ "a.txt": "one" }, "--object-format=sha256");
  const { file } = await createBundle(sha256, undefined, folderWith());
  expect(git(sha256, "bundle", "list-heads", file)).toBe(`${git(sha256, "rev-parse", "HEAD")} HEAD`);
});

test("a folder outside git is refused with the command that mends it", async () => {
  await expect(uploaded(folderWith())).rejects.toThrow(/not in a git repository. Run `git init`/);
});

test.each([
  ["/home/my project", "my-project"],
  ["/srv/api.git", "api"],
  ["/srv/.Café", "Cafe"],
  ["/srv/项目", "repository"],
])("the repository in %s is called %s", (root, name) => {
  expect(resourceName(root)).toBe(name);
});

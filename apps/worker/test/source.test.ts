import { readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { createFixture, git } from "./source-support.ts";

describe.each(["url", "bundle"])("from a %s", (kind) => {
  test.each(["sha1", "sha256"])("every kind of ref gives its commit with its history (%s)", async (format) => {
    const { fetch, originOf, first, feature, head } = await createFixture(format);
    const origin = originOf(kind);
    for (const [ref, expected] of [
      [null, head],
      ["HEAD", head],
      ["main", head],
      ["feature/x", feature],
      ["refs/heads/feature/x", feature],
      ["light", first],
      ["v1", first],
      [first, first],
      [first.slice(0, 8), first],
      [feature.slice(0, 10).toUpperCase(), feature],
    ]) {
      const { gitDir, commit } = await fetch({ origin, ref });
      expect([ref, commit]).toEqual([ref, expected]);
      expect(git(gitDir, ["rev-list", "--objects", commit])).toContain(first);
      expect(git(gitDir, ["rev-parse", "--is-bare-repository"])).toBe("true");
    }
  });

  test("a ref that is not a commit of the repository is named in the error, and leaves nothing", async () => {
    const { fetch, originOf, inRepository, cacheDir } = await createFixture();
    const blob = inRepository("rev-parse", "HEAD:file");
    inRepository("tag", "a-blob", blob);
    const origin = originOf(kind);
    for (const ref of ["missing", "abcdef12", "1".repeat(40), "a-blob", blob, blob.slice(0, 12)]) {
      await expect(fetch({ origin, ref })).rejects.toMatchObject({
        name: "SourceError",
        code: "ref_not_found",
        message: expect.stringContaining(ref),
      });
    }
    expect(readdirSync(cacheDir)).toEqual([]);
  });

  test("options, refspecs and revision syntax are not refs", async () => {
    const { fetch, originOf } = await createFixture();
    const origin = originOf(kind);
    for (const ref of ["--upload-pack=true", "main:refs/heads/x", "refs/heads/*", "main~1", "main@{1}", "", "a\0b"]) {
      await expect(fetch({ origin, ref })).rejects.toThrow("is not a valid ref");
    }
  });

  test("a branch that is named like a commit does not replace that commit", async () => {
    const { fetch, originOf, inRepository, first, feature } = await createFixture();
    inRepository("update-ref", `refs/heads/${first}`, feature);
    expect((await fetch({ origin: originOf(kind), ref: first })).commit).toBe(first);
  });

  test("a tree that would write into .git is refused, and an old commit's odd time zone is not", async () => {
    const { fetch, originOf, inRepository, repository } = await createFixture();
    const who = "Test <test@example.com> 1 +051800";
    const odd = `tree ${inRepository("rev-parse", "HEAD^{tree}")}\nauthor ${who}\ncommitter ${who}\n\nOld\n`;
    const old = git(repository, ["hash-object", "-w", "--literally", "-t", "commit", "--stdin"], odd);
    inRepository("update-ref", "refs/heads/main", old);
    expect((await fetch({ origin: originOf(kind) })).commit).toBe(old);

    const tree = git(repository, ["mktree"], `100644 blob ${inRepository("rev-parse", "HEAD:file")}\t.git\n`);
    inRepository("update-ref", "refs/heads/main", inRepository("commit-tree", "-m", "Hostile", tree));
    await expect(fetch({ origin: originOf(kind) })).rejects.toMatchObject({
      code: "repository_unavailable",
      message: expect.stringContaining("hasDotgit"),
    });
  });

  test("a repository over the size limit is refused", async () => {
    const { fetch, originOf } = await createFixture();
    await expect(fetch({ origin: originOf(kind), limits: { maxBytes: 500 } })).rejects.toMatchObject({
      code: "repository_unavailable",
      message: expect.stringContaining("limit of 500 bytes"),
    });
  });
});

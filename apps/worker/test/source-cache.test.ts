import { randomBytes } from "node:crypto";
import { existsSync, readdirSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { KEEP_MS } from "../src/source/cache.ts";
import { createFixture, git } from "./source-support.ts";

test("a second fetch sees the branch move, and transfers only what is new", async () => {
  const { fetch, commit } = await createFixture();
  commit(randomBytes(200_000), "large");
  const limits = { maxBytes: 50_000 };
  await expect(fetch({ limits })).rejects.toThrow("limit");
  await fetch();
  const moved = commit("moved");
  expect((await fetch({ limits })).commit).toBe(moved);
  expect((await fetch({ limits })).commit).toBe(moved);
});

test("fetches at once each get their own ref, in a sound repository", async () => {
  const { fetch, first, feature, head } = await createFixture();
  for (let round = 0; round < 2; round++) {
    const fetched = await Promise.all(["main", "feature/x", "v1", "main", "feature/x"].map((ref) => fetch({ ref })));
    expect(fetched.map(({ commit }) => commit)).toEqual([head, feature, first, head, feature]);
    for (const { gitDir } of fetched) expect(git(gitDir, ["fsck", "--no-dangling"])).toBe("");
  }
});

test("the cache does not answer for a ref or commit that the remote has dropped", async () => {
  const { fetch, inRepository, feature } = await createFixture();
  await fetch({ ref: "feature/x" });
  inRepository("branch", "--delete", "--force", "feature/x");
  inRepository("reflog", "expire", "--expire=now", "--all");
  inRepository("gc", "--prune=now");
  for (const ref of ["feature/x", feature, feature.slice(0, 8)]) {
    await expect(fetch({ ref })).rejects.toMatchObject({ code: "ref_not_found" });
  }
});

test("the cache does not answer for a remote that now refuses", async () => {
  const { fetch, server, head } = await createFixture();
  await fetch();
  server.handler = (_, response) => response.writeHead(401).end(`0032${head} HEAD\n0000`);
  for (const ref of [head, "main", null])
    await expect(fetch({ ref })).rejects.toMatchObject({ code: "repository_unavailable" });
});

test.each(["sha1", "sha256"])("a %s branch that has not moved costs one request", async (format) => {
  const { fetch, server, head, feature } = await createFixture(format);
  for (const [ref, found] of [
    [null, { commit: head, branch: "main", isDefault: true }],
    ["feature/x", { commit: feature, branch: "feature/x", isDefault: false }],
  ] as const) {
    const request = { ref, findBranch: true, findDefault: true };
    expect(await fetch(request)).toMatchObject(found);
    server.requests.length = 0;
    const again = await fetch(request);
    expect([again, server.requests.length]).toMatchObject([found, 1]);
    git(again.gitDir, ["fsck", "--strict"]);
  }
});

test("a new tag wins over the cached branch of its name", async () => {
  const { fetch, inRepository, first } = await createFixture();
  await fetch({ ref: "main" });
  inRepository("tag", "main", first);
  expect((await fetch({ ref: "main" })).commit).toBe(first);
});

test("a host that speaks only the first protocol is still fetched from twice", async () => {
  const { fetch, server, backend, head, commit } = await createFixture();
  server.handler = (request, response) => {
    delete request.headers["git-protocol"];
    backend(request, response);
  };
  expect([(await fetch()).commit, (await fetch()).commit]).toEqual([head, head]);
  const moved = commit("moved");
  expect((await fetch()).commit).toBe(moved);
});

test("a damaged cache is fetched again", async () => {
  const { fetch, head } = await createFixture();
  const packs = join((await fetch()).gitDir, "objects", "pack");
  for (const name of readdirSync(packs)) if (name.endsWith(".pack")) rmSync(join(packs, name));
  const { gitDir } = await fetch();
  expect(git(gitDir, ["show", `${head}:file`])).toBe("head");
});

test("old fetches are removed, and the one built on them stays whole", async () => {
  const { fetch, cacheDir, head } = await createFixture();
  const old = await fetch();
  await fetch();
  expect(existsSync(old.gitDir)).toBe(true);
  onTestFinished(() => void vi.useRealTimers());
  vi.setSystemTime(Date.now() + KEEP_MS + 1);
  const { gitDir } = await fetch();
  expect(readdirSync(cacheDir)).toEqual([basename(gitDir)]);
  expect(git(gitDir, ["show", `${head}:file`])).toBe("head");
});

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { createFixture, git } from "./source-support.ts";

const unavailable = (cause: string) => ({ code: "repository_unavailable", message: expect.stringContaining(cause) });

test.each<[string, (bytes: Buffer) => Buffer | string, string]>([
  ["empty", () => "", "is empty"],
  ["plain text", () => "hello\n\nworld", "not a git bundle"],
  ["truncated", (bytes) => bytes.subarray(0, -30), "damaged or incomplete"],
  ["corrupt", (bytes) => bytes.fill(0, bytes.length - 90, bytes.length - 70), "damaged or incomplete"],
  ["header-only", (bytes) => bytes.subarray(0, bytes.indexOf("PACK")), "damaged or incomplete"],
  ["mislabelled", (bytes) => bytes.fill("z", 20, 24), "header is damaged"],
])("an upload that is %s says so", async (_, damage, cause) => {
  const { fetch, bundle } = await createFixture();
  const origin = bundle("HEAD");
  writeFileSync(origin.path, damage(readFileSync(origin.path)));
  await expect(fetch({ origin })).rejects.toMatchObject(unavailable(cause));
});

test("a missing upload is reported without its path", async () => {
  const { fetch, base } = await createFixture();
  const error = await fetch({ origin: { kind: "bundle", path: join(base, "gone") } }).catch((thrown) => thrown);
  expect(error).toMatchObject(unavailable("ENOENT"));
  expect(error.message).not.toContain(base);
});

test("an upload cannot point at a repository on the host", async () => {
  const { fetch, base, repository } = await createFixture();
  const path = join(base, "pointer");
  writeFileSync(path, `gitdir: ${repository}/.git\n`);
  await expect(fetch({ origin: { kind: "bundle", path } })).rejects.toMatchObject(unavailable("not a git bundle"));
});

test("a thin bundle is refused, even when the cache has what it lacks", async () => {
  const { fetch, bundle } = await createFixture();
  await fetch();
  await fetch({ origin: bundle("HEAD") });
  await expect(fetch({ origin: bundle("HEAD~1..HEAD") })).rejects.toMatchObject(unavailable("part of its history"));
});

test("a bundle of a shallow clone is refused", async () => {
  const { fetch, base, repository } = await createFixture();
  const path = join(base, "shallow.bundle");
  git(base, ["clone", "--depth=1", pathToFileURL(repository).href, "shallow"]);
  git(join(base, "shallow"), ["bundle", "create", path, "HEAD"]);
  await expect(fetch({ origin: { kind: "bundle", path } })).rejects.toMatchObject(unavailable("shallow"));
});

test("a bundle with no HEAD needs a ref", async () => {
  const { fetch, bundle, feature } = await createFixture();
  const origin = bundle("feature/x");
  await expect(fetch({ origin })).rejects.toMatchObject({ code: "ref_not_found" });
  expect((await fetch({ origin, ref: "feature/x" })).commit).toBe(feature);
});

test("one upload cannot name the refs or commits of another", async () => {
  const { fetch, bundle, feature } = await createFixture();
  await fetch({ origin: bundle("--all"), ref: "feature/x" });
  for (const ref of ["feature/x", feature, feature.slice(0, 8)]) {
    await expect(fetch({ origin: bundle("HEAD"), ref })).rejects.toMatchObject({ code: "ref_not_found" });
  }
});

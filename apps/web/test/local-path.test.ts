import { expect, test } from "vitest";
import { localPath } from "../src/lib/local-path.ts";

test("a local path is kept with its query", () => {
  expect(localPath("/acme/runs?status=failed#top")).toBe("/acme/runs?status=failed#top");
});

test.each([
  null,
  "",
  "acme",
  "https://example.com/a",
  "//example.com/a",
  "/\\example.com/a",
  "/\t/example.com/a",
  "/.//example.com",
  "/a/..//example.com",
  "javascript:alert(1)",
  "//",
])("%j leads to the start", (wanted) => {
  expect(localPath(wanted)).toBe("/");
});

import { chmodSync, closeSync, openSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { tryLock } from "../bootstrap/lock.js";
import { findProgram } from "../bootstrap/path.js";
import { usualSandbox } from "../src/local/needs.ts";
import { folderWith } from "./support/command.ts";

test.each([
  ["linux", ["bwrap", "docker"], "bubblewrap"],
  ["linux", ["docker"], "docker"],
  ["linux", [], "bubblewrap"],
  ["darwin", [], "docker"],
])("on %s with %j the sandbox is %s", (platform, programs, sandbox) => {
  const folder = folderWith(Object.fromEntries(programs.map((name) => [name, "#!/bin/sh\necho 0.12"])));
  for (const name of programs) chmodSync(join(folder, name), 0o755);
  vi.stubEnv("PATH", folder);
  vi.stubEnv("REMIT_BWRAP", "");
  expect(usualSandbox(platform)).toBe(sandbox);
});

test("without flock, as on macOS, a lock still has one holder at a time", () => {
  const folder = folderWith();
  symlinkSync(findProgram("perl")!, join(folder, "perl"));
  vi.stubEnv("PATH", folder);
  const [first, second] = [openSync(join(folder, "lock"), "a"), openSync(join(folder, "lock"), "a")];
  expect([tryLock(first), tryLock(second)]).toEqual([true, false]);
  closeSync(first);
  expect(tryLock(second)).toBe(true);
  closeSync(second);
});

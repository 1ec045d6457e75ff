import { execFileSync, spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";

function repository() {
  const cwd = mkdtempSync(join(tmpdir(), "remit-hook-"));
  onTestFinished(() => rmSync(cwd, { recursive: true, force: true }));
  const options = { cwd, env: { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" }, encoding: "utf8" } as const;
  const git = (...args: string[]) =>
    spawnSync("git", ["-c", "user.name=Test", "-c", "user.email=test@example.com", ...args], options);
  git("init");
  const installHook = () => spawnSync(process.execPath, [join(import.meta.dirname, "../task.js"), "hooks"], options);
  return { cwd, git, installHook };
}

test("the hook refuses a commit that holds a secret, even once the work tree is clean of it", () => {
  const { cwd, git, installHook } = repository();
  expect(installHook().status).toBe(0);
  const token = ["ghp", randomBytes(18).toString("hex")].join("_");
  writeFileSync(join(cwd, "[id].txt"), `token = ${token}\n`);
  git("add", "--all");
  writeFileSync(join(cwd, "[id].txt"), "nothing to see\n");

  const refused = git("commit", "--message", "Leak");
  expect(refused.status).toBe(1);
  expect(refused.stderr).toContain("[id].txt");
  expect(refused.stderr).not.toContain(token);

  expect(git("commit", "--all", "--message", "Clean").status).toBe(0);
  expect(execFileSync("git", ["log", "--format=%s"], { cwd, encoding: "utf8" })).toBe("Clean\n");
});

test("someone's own hook is not overwritten", () => {
  const { cwd, installHook } = repository();
  writeFileSync(join(cwd, ".git/hooks/pre-commit"), "#!/bin/sh\n");
  expect(installHook()).toMatchObject({ status: 1, stderr: expect.stringContaining("Add this line to it") });
  expect(readFileSync(join(cwd, ".git/hooks/pre-commit"), "utf8")).toBe("#!/bin/sh\n");
});

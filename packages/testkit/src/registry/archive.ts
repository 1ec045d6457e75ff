import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

/** Git writes both formats, and every machine that runs Remit has it. */
export function archiveOf(format: "tgz" | "zip", files: Record<string, string>): Buffer {
  const cwd = mkdtempSync(join(tmpdir(), "remit-package-"));
  const git = (...args: string[]): Buffer =>
    execFileSync("git", args, { cwd, env: { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" }, stdio: "pipe" });
  try {
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(join(cwd, path)), { recursive: true });
      writeFileSync(join(cwd, path), content);
    }
    git("init");
    git("add", "--all");
    return git("archive", `--format=${format}`, git("write-tree").toString().trim());
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { runInReusedProcess } from "@remit/testkit/reuse";
import { onTestFinished } from "vitest";
import { git } from "../../../../packages/sandbox/test/support/fixture.ts";

export const REMIT = join(import.meta.dirname, "../../bin/remit.js");

export interface CommandOptions {
  env?: Record<string, string>;
  cwd?: string;
  input?: string;
}

export function watch(child: ChildProcessWithoutNullStreams) {
  const output = { stdout: "", stderr: "" };
  child.stdout.setEncoding("utf8").on("data", (text) => (output.stdout += text));
  child.stderr.setEncoding("utf8").on("data", (text) => (output.stderr += text));
  const done = once(child, "close").then(([status]) => ({ status: status as number | null, ...output }));
  let ended = false;
  void done.then(() => (ended = true));

  /** The first group of the pattern, once the command has printed it. */
  async function printed(pattern: RegExp) {
    for (;;) {
      const match = pattern.exec(output.stdout) ?? pattern.exec(output.stderr);
      if (match) return match[1] ?? match[0];
      if (ended) throw new Error(`The command ended without printing ${pattern}:\n${output.stdout}${output.stderr}`);
      await new Promise((resolve) => setTimeout(resolve, 25));
    }
  }
  const stop = () => (child.kill("SIGTERM"), done);
  return { child, output, done, printed, stop };
}

const onlyWith = (env = {}) => ({ PATH: process.env.PATH, REMIT_BWRAP: process.env.REMIT_BWRAP, ...env });

/** The real command in a new process, with none of this machine's settings. */
export function startRemit(args: string[], { env, cwd, input = "" }: CommandOptions = {}) {
  const child = spawn(process.execPath, [REMIT, ...args], { cwd, env: onlyWith(env) });
  child.stdin.on("error", () => {}).end(input);
  return watch(child);
}

/** Runs a command to its end, in a reused process unless it is given input or starts servers. */
export async function remit(args: string[], options: CommandOptions = {}) {
  const { env, cwd, input } = options;
  if (input !== undefined || args[0] === "up" || args[0] === "demo") return startRemit(args, options).done;
  const entry = join(import.meta.dirname, "remit-again.ts");
  const { ended, output } = runInReusedProcess({ entry, args, cwd, env: onlyWith(env) });
  return { status: await ended, ...output };
}

export function writeFiles(folder: string, files: Record<string, string | Buffer>) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

export function folderWith(files: Record<string, string | Buffer> = {}, name = "my project") {
  const base = mkdtempSync(join(tmpdir(), "remit-cli-"));
  onTestFinished(() => rmSync(base, { recursive: true, force: true }));
  mkdirSync(join(base, name));
  return writeFiles(join(base, name), files);
}

export { git };

export function commit(repository: string, files: Record<string, string | Buffer>) {
  git(writeFiles(repository, files), "add", "--all");
  git(repository, "commit", "--message", "Change files");
  return git(repository, "rev-parse", "HEAD");
}

export function repositoryWith(files: Record<string, string | Buffer>, ...options: string[]) {
  const repository = folderWith();
  git(repository, "init", "--initial-branch=main", ...options);
  commit(repository, files);
  return repository;
}

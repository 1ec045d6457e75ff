import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { CHECKOUT } from "../apps/cli/bootstrap/places.js";
import { Interrupted, STOP_SIGNALS } from "../apps/cli/bootstrap/run.js";

/** What follows the task's name on the command line. */
export const taskArguments = process.argv.slice(3);

/** Runs a program from node_modules in the foreground, and tells whether it passed. */
export async function runTool(name: string, args: string[], { cwd = CHECKOUT, env = {} } = {}): Promise<boolean> {
  const program = join(CHECKOUT, "node_modules/.bin", name);
  const child = spawn(program, args, { cwd, env: { ...process.env, ...env }, stdio: "inherit" });
  // Test runners clean up on SIGINT, and not on every other signal.
  const interrupt = () => child.kill("SIGINT");
  for (const signal of STOP_SIGNALS) process.on(signal, interrupt);
  await once(child, "exit");
  for (const signal of STOP_SIGNALS) process.off(signal, interrupt);
  if (child.killed) throw new Interrupted();
  return child.exitCode === 0;
}

/** For a git command that prints names ended by NUL. */
export function gitNames(cwd: string, ...args: string[]): string[] {
  return execFileSync("git", args, { cwd, encoding: "utf8" }).split("\0").filter(Boolean);
}

/** Every file that is committed or could be, relative to the repository. */
export function projectFiles(repository = CHECKOUT): string[] {
  const names = gitNames(repository, "ls-files", "-z", "--cached", "--others", "--exclude-standard");
  return names.filter((name) => existsSync(join(repository, name)));
}

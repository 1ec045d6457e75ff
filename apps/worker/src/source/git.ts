import { spawn } from "node:child_process";
import { addAbortListener, once } from "node:events";
import { pipeline, type Readable } from "node:stream";
import type { SpawnGit } from "@remit/services";
import { unavailable } from "./error.ts";

/** A repository that one fetch has to itself. */
export interface Scratch {
  gitDir: string;
  signal: AbortSignal;
}

export interface GitResult {
  ok: boolean;
  stdout: string;
  stderr: string;
}

export interface GitOptions {
  /** Passed in the environment, which unlike the arguments no other account can read. */
  config?: Record<string, string>;
  env?: Record<string, string>;
  input?: Readable;
}

export type ObjectFormat = "sha1" | "sha256";

/** Harmless faults of old commits, which many well-known repositories have. Every other finding stops a fetch. */
export const TOLERATED_FAULTS = ["zeroPaddedFilemode", "badTimezone", "missingSpaceBeforeDate", "missingTaggerEntry"];

const MAX_OUTPUT_CHARS = 64 * 1024;

const CONFIG = {
  "core.hooksPath": "/dev/null",
  "gc.auto": "0",
  "maintenance.auto": "false",
};

function environment(gitDir: string, config: Record<string, string>): Record<string, string | undefined> {
  const entries = Object.entries({ ...CONFIG, "protocol.allow": "never", ...config });
  return {
    PATH: process.env.PATH,
    // With no HOME, curl would find the account's own .netrc.
    HOME: gitDir,
    LC_ALL: "C",
    GIT_DIR: gitDir,
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_CONFIG_GLOBAL: "/dev/null",
    GIT_TERMINAL_PROMPT: "0",
    GIT_NO_REPLACE_OBJECTS: "1",
    // A small pack can declare an enormous object.
    GIT_ALLOC_LIMIT: "1g",
    GIT_CONFIG_COUNT: String(entries.length),
    ...Object.fromEntries(
      entries.flatMap(([key, value], index) => [
        [`GIT_CONFIG_KEY_${index}`, key],
        [`GIT_CONFIG_VALUE_${index}`, value],
      ]),
    ),
  };
}

function keepTail(stream: Readable): () => string {
  let text = "";
  stream.setEncoding("utf8").on("data", (chunk: string) => (text = (text + chunk).slice(-MAX_OUTPUT_CHARS)));
  return () => text.trim();
}

function killGroup(pid: number | undefined): void {
  try {
    if (pid !== undefined) process.kill(-pid, "SIGKILL");
  } catch {
    // The group ended just before.
  }
}

/** For output that is too long to keep as text. Disposing of it ends it. */
export function spawnGit({ gitDir, signal }: Scratch, args: string[]): ReturnType<SpawnGit> {
  const child = spawn("git", args, {
    cwd: gitDir,
    env: environment(gitDir, {}),
    signal,
    stdio: ["pipe", "pipe", "ignore"],
  });
  const ended = new Promise<number | null>((resolve) => child.on("error", () => resolve(null)).on("close", resolve));
  return {
    stdin: child.stdin.on("error", () => {}),
    stdout: child.stdout,
    ended,
    [Symbol.dispose]: () => void child.kill("SIGKILL"),
  };
}

export async function runGit(
  { gitDir, signal }: Scratch,
  args: string[],
  { config = {}, env, input }: GitOptions = {},
): Promise<GitResult> {
  signal.throwIfAborted();
  // In a group of its own, so that its helpers can be killed with it.
  const child = spawn("git", args, { cwd: gitDir, env: { ...environment(gitDir, config), ...env }, detached: true });
  const [stdout, stderr] = [keepTail(child.stdout), keepTail(child.stderr)];
  if (input) pipeline(input, child.stdin, () => {});
  else child.stdin.destroy();

  const listener = addAbortListener(signal, () => killGroup(child.pid));
  try {
    await once(child, "close");
  } catch (error) {
    const code = (error as NodeJS.ErrnoException).code;
    throw unavailable(`The worker could not start git (${code}). The operator must install it and put it on PATH.`);
  } finally {
    listener[Symbol.dispose]();
  }
  signal.throwIfAborted();
  return { ok: child.exitCode === 0, stdout: stdout(), stderr: stderr().replaceAll(gitDir, ".") };
}

/** The other side writes part of this text, so it is shortened and stripped of control characters. */
export function gitSaid({ stderr }: GitResult): string {
  const text = stderr.replace(/[\s\p{C}]+/gu, " ");
  return `Git said: ${text.slice(-400).toWellFormed() || "nothing"}`;
}

export async function mustRunGit(scratch: Scratch, args: string[], options?: GitOptions): Promise<string> {
  const result = await runGit(scratch, args, options);
  if (!result.ok) throw unavailable(gitSaid(result));
  return result.stdout;
}

export async function initRepository(scratch: Scratch, format: ObjectFormat): Promise<void> {
  await mustRunGit(scratch, ["init", "--quiet", "--bare", "--template=", `--object-format=${format}`]);
}

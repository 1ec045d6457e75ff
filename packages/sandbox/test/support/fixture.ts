import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { Launch } from "@remit/contracts";
import { CLAUDE_CODE_TOOLS } from "@remit/core";
import { onTestFinished } from "vitest";
import { createBubblewrapProvider, type SandboxSpec } from "../../src/index.ts";
import { type Handler, results, startGateway } from "./gateway.ts";

export const MiB = 1024 ** 2;
export const LIMITS = {
  memoryBytes: 2048 * MiB,
  processes: 512,
  tempBytes: 64 * MiB,
  diskBytes: 8192 * MiB,
  outputBytes: 64 * MiB,
  cpus: 2,
};

export function git(cwd: string, ...args: string[]) {
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" };
  return execFileSync("git", [...identity, ...args], { cwd, env, encoding: "utf8", stdio: "pipe" }).trim();
}

export function commitFiles(repository: string, files: Record<string, string>) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(repository, name)), { recursive: true });
    writeFileSync(join(repository, name), content);
  }
  git(repository, "add", "--all");
  git(repository, "commit", "--message", "Change files");
  return git(repository, "rev-parse", "HEAD");
}

type Overrides = Partial<Omit<SandboxSpec, "launch">> & { launch?: Partial<Launch> };

/** A repository and a provider, in a private folder whose path has spaces and is too long for a socket address. */
export function createFixture(files: Record<string, string> = { "README.md": "hello\n" }, hide: string[] = []) {
  const base = mkdtempSync(join(tmpdir(), "remit-sandbox-"));
  const data = join(base, "data folder", "long".repeat(25));
  const repository = join(base, "repository");
  git(base, "init", repository);
  const commit = commitFiles(repository, files);
  const options = {
    root: join(data, "sandboxes"),
    socketDir: join(data, "socket"),
    hide: [data, ...hide],
    compiledDir: join(data, "compiled"),
  };
  const provider = createBubblewrapProvider(options);
  onTestFinished(async () => {
    for (const id of await provider.list()) await provider.destroy(id);
    rmSync(base, { recursive: true, force: true });
  });

  const spec = (overrides: Overrides = {}): SandboxSpec => ({
    id: "run.1",
    source: { gitDir: join(repository, ".git"), commit },
    readOnlyWorkspace: false,
    limits: LIMITS,
    ...overrides,
    launch: {
      harness: "claude-code",
      dialect: "anthropic",
      run_token: "example-run-token",
      model: "claude-sonnet-4-5",
      task: "Do the task.",
      instructions: null,
      tools: CLAUDE_CODE_TOOLS.map(({ name }) => name),
      max_output_tokens: null,
      thinking_tokens: null,
      ...overrides.launch,
    },
  });

  async function serve(handler: Handler) {
    const gateway = await startGateway(options.socketDir, handler);
    onTestFinished(gateway.close);
    return gateway;
  }

  async function run(handler: Handler, overrides?: Overrides) {
    const { requests, close } = await serve(handler);
    const exit = await (await provider.start(spec(overrides))).exited;
    close();
    return { exit, requests, results: results(requests.at(-1)) };
  }

  const workspace = join(options.root, "run.1", "workspace");
  return { base, data, repository, commit, options, provider, workspace, spec, serve, run };
}

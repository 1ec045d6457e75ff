import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer, type IncomingMessage, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createEgress } from "@remit/egress";
import { serveGit } from "@remit/testkit/git";
import { onTestFinished } from "vitest";
import { fetchSource, type SourceOrigin, type SourceRequest } from "../src/source/index.ts";

const ENV = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" };

export function git(cwd: string, args: string[], input?: string | Buffer) {
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
  return execFileSync("git", [...identity, ...args], { cwd, env: ENV, input, encoding: "utf8", stdio: "pipe" }).trim();
}

/** A repository with two commits on main, one on a branch and two tags, and a server for it. */
export async function createFixture(format = "sha1") {
  const base = mkdtempSync(join(tmpdir(), "remit source "));
  const [repository, cacheDir] = [join(base, "repository"), join(base, "cache")];
  const inRepository = (...args: string[]) => git(repository, args);
  function commit(content: string | Buffer, file = "file") {
    writeFileSync(join(repository, file), content);
    inRepository("add", "--all");
    inRepository("commit", "--message", "Change a file");
    return inRepository("rev-parse", "HEAD");
  }
  git(base, ["init", "--initial-branch=main", `--object-format=${format}`, repository]);
  const first = commit("first");
  inRepository("tag", "light");
  inRepository("tag", "--message", "Release", "v1");
  inRepository("switch", "--create", "feature/x");
  const feature = commit("feature");
  inRepository("switch", "main");
  const head = commit("head");

  const backend: RequestListener = (request, response) => void serveGit(base, request, response);
  const server = { handler: backend, requests: [] as IncomingMessage[] };
  const listener = createServer((request, response) => {
    server.requests.push(request);
    server.handler(request, response);
  });
  await once(listener.listen(0, "127.0.0.1"), "listening");
  const { port } = listener.address() as AddressInfo;
  const url = `http://127.0.0.1:${port}/repository`;
  const egress = createEgress({ allow: `127.0.0.1/32:${port}` });
  onTestFinished(async () => {
    listener.close().closeAllConnections();
    await egress.close();
    rmSync(base, { recursive: true, force: true });
  });

  let bundles = 0;
  function bundle(...revisions: string[]) {
    const path = join(base, `upload-${bundles++}`);
    inRepository("bundle", "create", path, ...revisions);
    return { kind: "bundle", path } as const;
  }
  const originOf = (kind: string): SourceOrigin => (kind === "url" ? { kind, url } : bundle("--all"));
  const fetch = (request: Partial<SourceRequest> = {}) =>
    fetchSource({ cacheDir, origin: { kind: "url", url }, ref: null, egress, ...request });

  const commits = { first, feature, head };
  return {
    base,
    repository,
    cacheDir,
    url,
    server,
    backend,
    ...commits,
    inRepository,
    commit,
    bundle,
    originOf,
    fetch,
  };
}

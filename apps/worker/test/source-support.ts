import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer, type IncomingMessage, type RequestListener, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { createEgress } from "@remit/egress";
import { onTestFinished } from "vitest";
import { fetchSource, type SourceOrigin, type SourceRequest } from "../src/source/index.ts";

const ENV = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" };

export function git(cwd: string, args: string[], input?: string | Buffer) {
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
  return execFileSync("git", [...identity, ...args], { cwd, env: ENV, input, encoding: "utf8", stdio: "pipe" }).trim();
}

async function httpBackend(root: string, request: IncomingMessage, response: ServerResponse) {
  const { pathname, search } = new URL(request.url ?? "", "http://example.com");
  const env = {
    ...ENV,
    GIT_PROJECT_ROOT: root,
    GIT_HTTP_EXPORT_ALL: "1",
    PATH_INFO: pathname,
    QUERY_STRING: search.slice(1),
    REQUEST_METHOD: request.method,
    CONTENT_TYPE: request.headers["content-type"],
    HTTP_CONTENT_ENCODING: request.headers["content-encoding"],
    GIT_PROTOCOL: String(request.headers["git-protocol"] ?? ""),
  };
  const child = spawn("git", ["http-backend"], { env, stdio: ["pipe", "pipe", "ignore"] });
  request.pipe(child.stdin.on("error", () => {}));
  const output = await buffer(child.stdout);
  const end = output.indexOf("\r\n\r\n");
  const lines = output.toString("utf8", 0, end).split("\r\n");
  const { Status = "200", ...headers } = Object.fromEntries(lines.map((line) => line.split(": ")));
  response.writeHead(Number.parseInt(Status, 10), headers).end(output.subarray(end + 4));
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

  const backend: RequestListener = (request, response) => void httpBackend(base, request, response);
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

export type Fixture = Awaited<ReturnType<typeof createFixture>>;

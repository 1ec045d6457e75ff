import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import type { IncomingMessage, ServerResponse } from "node:http";
import { createServer } from "node:https";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { allows, type App, type Grant, MAY_PUBLISH, newApp, newGrant, type Permissions } from "./accounts.ts";
import type { World } from "./api.ts";
import { serveGit } from "./backend.ts";
import { answerAsGitHub } from "./github.ts";
import { registerApp, REGISTRATION } from "./manifest.ts";
import { createRepository, type Files, type HostedRepository } from "./repository.ts";

/** Stands before the host. It answers by itself, or calls `serve`, which can be given another place to answer to. */
export type Interceptor = (
  request: IncomingMessage,
  response: ServerResponse,
  serve: (to?: ServerResponse) => Promise<void>,
) => unknown;

export interface GitHost {
  /** The `base_url` of a `git` connection. */
  url: string;
  /** The `base_url` of a `github` connection. */
  apiUrl: string;
  /** Its certificate, for REMIT_EGRESS_CA. */
  caFile: string;
  /** `name` is `owner/name`. The files are its first commit, on `main`. */
  addRepository(name: string, files?: Files, options?: { private?: boolean }): HostedRepository;
  /** A personal token. Without `permissions` it may push and open pull requests. */
  addToken(repositories: string[], permissions?: Permissions): string;
  addApp(repositories: string[], permissions?: Permissions): App;
  apps: App[];
  /** Does what a person's browser does with a manifest. Gives where they are sent back to, if it is valid. */
  register(url: string, manifest: string): string | null;
  /** Every token, those that Apps asked for included. */
  grants: Grant[];
  /** `credential` is the token or the JSON Web Token that came with it, and `bytes` what git answered. */
  requests: { method: string; path: string; credential: string | null; bytes: number }[];
  /** Every credential that it has given or been sent, to search for. */
  secrets(): string[];
  intercept: Interceptor | null;
  close(): Promise<void>;
}

const API = "/api/v3";
const CERTIFICATE =
  "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=git " +
  "-addext subjectAltName=IP:127.0.0.1,DNS:git.example.com -keyout key -out cert";

function credentialIn({ headers }: IncomingMessage): string | null {
  const [scheme, value = ""] = headers.authorization?.split(" ") ?? [];
  if (scheme === undefined) return null;
  return scheme === "Basic" ? atob(value).replace(/^[^:]*:/, "") : value;
}

async function answerApi(world: World, url: URL, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const { method = "", headers } = request;
  const body = JSON.parse((await text(request)) || "{}") as Record<string, unknown>;
  const bearer = /^(?:bearer|token) (.+)$/i.exec(headers.authorization ?? "")?.[1] ?? "";
  const [status, reply, more] = headers["user-agent"]
    ? answerAsGitHub(world, { method, path: url.pathname.slice(API.length), query: url.searchParams, bearer, body })
    : [403, { message: "Please make sure your request has a User-Agent header" }];
  response.writeHead(status, { "content-type": "application/json; charset=utf-8", ...more }).end(JSON.stringify(reply));
}

/** Gives the size of git's answer. As at GitHub, a repository that a token does not reach is not found. */
async function answerGit(
  world: World,
  root: string,
  url: URL,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<number> {
  const [, name = "", rest = ""] = /^\/([^/]+\/[^/]+?)(?:\.git)?(\/.*)$/.exec(url.pathname) ?? [];
  const [repository, credential] = [world.repositories.get(name), credentialIn(request)];
  const grant = world.grants.find(({ token, revoked }) => token === credential && !revoked);
  const pushes = url.href.endsWith("git-receive-pack");
  const held = grant?.repositories.includes(name) ? grant.permissions : {};
  const refuse = (status: number): number => (
    response.writeHead(status, { "www-authenticate": 'Basic realm="git"' }).end(),
    0
  );
  if (!grant && (credential !== null || pushes || repository?.private !== false)) return refuse(401);
  if (!repository || (repository.private && !allows(held, "contents", "read"))) return refuse(404);
  if (pushes && !allows(held, "contents", "write")) return refuse(403);
  return serveGit(root, request, response, {
    PATH_INFO: `/${name}.git${rest}`,
    ...(grant && { REMOTE_USER: "test" }),
    ...(grant?.appId && !held.workflows && { WITHOUT_WORKFLOWS: "1" }),
  });
}

/** A git host on loopback, over https: the real `git http-backend` behind a sign-in, and a stand-in for GitHub's API. */
export async function startGitHost(): Promise<GitHost> {
  const root = mkdtempSync(join(tmpdir(), "remit-git-host-"));
  execFileSync("openssl", CERTIFICATE.split(" "), { cwd: root, stdio: "pipe" });
  const world: World = { repositories: new Map(), grants: [], apps: [], codes: new Map() };
  const server = createServer({ key: readFileSync(join(root, "key")), cert: readFileSync(join(root, "cert")) });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin = `https://127.0.0.1:${(server.address() as AddressInfo).port}`;

  const host: GitHost = {
    url: origin,
    apiUrl: origin + API,
    caFile: join(root, "cert"),
    addRepository(name, files = { "README.md": "hello\n" }, options = {}) {
      const repository = createRepository(root, origin, name, options.private ?? true);
      world.repositories.set(name, repository);
      repository.commit(files);
      return repository;
    },
    addToken(repositories, permissions = MAY_PUBLISH) {
      const grant = newGrant(repositories, permissions);
      world.grants.push(grant);
      return grant.token;
    },
    addApp(repositories, permissions = MAY_PUBLISH) {
      const app = newApp(world.apps.length, repositories, permissions);
      world.apps.push(app);
      return app;
    },
    apps: world.apps,
    register: (url, manifest) => registerApp(world, new URL(url), new URLSearchParams({ manifest })),
    grants: world.grants,
    requests: [],
    secrets() {
      const tokens = [
        ...world.grants.map(({ token }) => token),
        ...host.requests.flatMap(({ credential }) => credential ?? []),
      ];
      const keyLines = world.apps.flatMap(({ privateKey, webhook }) => [
        ...privateKey.split("\n").slice(2, 4),
        webhook.secret,
      ]);
      return [...new Set([...tokens, ...tokens.map((token) => btoa(`x-access-token:${token}`)), ...keyLines])];
    },
    intercept: null,
    async close() {
      server.close().closeAllConnections();
      await once(server, "close");
      rmSync(root, { recursive: true, force: true });
    },
  };

  server.on("request", (request, response) => {
    const url = new URL(request.url ?? "", origin);
    const seen = {
      method: request.method ?? "",
      path: url.pathname + url.search,
      credential: credentialIn(request),
      bytes: 0,
    };
    host.requests.push(seen);
    async function serve(to: ServerResponse = response): Promise<void> {
      if (url.pathname.startsWith(`${API}/`)) await answerApi(world, url, request, to);
      else if (request.method === "POST" && REGISTRATION.test(url.pathname)) {
        const location = registerApp(world, url, new URLSearchParams(await text(request)));
        to.writeHead(location ? 302 : 422, location ? { location } : {}).end();
      } else seen.bytes = await answerGit(world, root, url, request, to);
    }
    if (host.intercept) host.intercept(request, response, serve);
    else void serve();
  });
  return host;
}

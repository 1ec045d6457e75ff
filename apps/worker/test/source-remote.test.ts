import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { createEgress } from "@remit/egress";
import { expect, onTestFinished, test, vi } from "vitest";
import { createFixture, git } from "./source-support.ts";

const unavailable = (cause: string) => ({ code: "repository_unavailable", message: expect.stringContaining(cause) });

test.each(["http", "https"])("an %s server that the operator has not opened is never contacted", async (scheme) => {
  const { fetch, server, url } = await createFixture();
  const origin = { kind: "url", url: url.replace("http", scheme) } as const;
  await expect(fetch({ origin, egress: createEgress() })).rejects.toMatchObject(unavailable("REMIT_EGRESS_ALLOW"));
  expect(server.requests).toEqual([]);
});

test("a path on the host, or another protocol, is not a URL", async () => {
  const { fetch, repository } = await createFixture();
  for (const url of [repository, pathToFileURL(repository).href, "ext::true", "--version"]) {
    await expect(fetch({ origin: { kind: "url", url } })).rejects.toMatchObject(unavailable("not a web address"));
  }
});

test.each([
  [401, "private"],
  [404, "no repository at that address"],
  [500, "500"],
  [200, "smart HTTP"],
])("a server that answers %i is explained", async (status, cause) => {
  const { fetch, server } = await createFixture();
  server.handler = (_, response) => response.writeHead(status).end("<html>\n");
  await expect(fetch()).rejects.toMatchObject(unavailable(cause));
});

test("a redirect is not followed, even on the same server", async () => {
  const { fetch, server, backend, url } = await createFixture();
  server.handler = (request, response) =>
    request.url?.startsWith("/old")
      ? response.writeHead(301, { location: request.url.replace("/old", "/repository") }).end()
      : backend(request, response);
  const origin = { kind: "url", url: url.replace("/repository", "/old") } as const;
  await expect(fetch({ origin })).rejects.toMatchObject(unavailable("redirect"));
});

test("a server of plain files is refused, because git would not check its objects", async () => {
  const { fetch, server, repository, inRepository } = await createFixture();
  inRepository("update-server-info");
  server.handler = (request, response) => {
    const path = join(repository, ".git", (request.url ?? "").replace(/^\/repository|\?.*/g, ""));
    if (existsSync(path)) response.end(readFileSync(path));
    else response.writeHead(404).end();
  };
  await expect(fetch()).rejects.toMatchObject(unavailable("smart HTTP"));
});

test("an empty repository and a shallow one each say what they are", async () => {
  const { fetch, base, repository, url } = await createFixture();
  git(base, ["init", "empty"]);
  git(base, ["clone", "--depth=1", pathToFileURL(repository).href, "shallow"]);
  const from = (name: string) => fetch({ origin: { kind: "url", url: url.replace("repository", name) } });
  await expect(from("empty")).rejects.toMatchObject({ code: "ref_not_found", message: expect.stringMatching(/empty/) });
  await expect(from("shallow")).rejects.toMatchObject(unavailable("shallow clone"));
});

test("a server that takes no commit ids still gives an old commit", async () => {
  const { fetch, server, backend, commit } = await createFixture();
  const middle = commit("middle");
  commit("last");
  server.handler = (request, response) => {
    delete request.headers["git-protocol"];
    backend(request, response);
  };
  expect((await fetch({ ref: middle })).commit).toBe(middle);
});

test("the worker's environment, git configuration and .netrc do not reach git", async () => {
  const { fetch, server, backend, base } = await createFixture();
  writeFileSync(join(base, ".gitconfig"), "[http]\nextraHeader = X-Leak: yes\n");
  writeFileSync(join(base, ".netrc"), "default login worker password example\n");
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv("HOME", base);
  vi.stubEnv("GIT_CONFIG_PARAMETERS", "'http.extraHeader=X-Leak: yes'");
  vi.stubEnv("no_proxy", "*");
  await fetch();
  await expect(fetch({ egress: createEgress() })).rejects.toMatchObject(unavailable("REMIT_EGRESS_ALLOW"));
  server.handler = (request, response) =>
    request.headers.authorization
      ? backend(request, response)
      : response.writeHead(401, { "www-authenticate": 'Basic realm="git"' }).end();
  await expect(fetch()).rejects.toMatchObject(unavailable("private"));
  expect(server.requests.filter(({ headers }) => headers["x-leak"] ?? headers.authorization)).toEqual([]);
});

test("a server that never answers ends in a time-out", async () => {
  const { fetch, server } = await createFixture();
  server.handler = () => {};
  await expect(fetch({ limits: { timeoutMs: 200 } })).rejects.toMatchObject(unavailable("took longer than 0.2 s"));
});

test("a cancelled fetch throws the reason, hangs up and leaves nothing", async () => {
  const { fetch, server, cacheDir } = await createFixture();
  const [controller, reason] = [new AbortController(), new Error("cancelled")];
  const closed = Promise.withResolvers<void>();
  server.handler = (_, response) => {
    response.on("close", closed.resolve);
    controller.abort(reason);
  };
  await expect(fetch({ signal: controller.signal })).rejects.toBe(reason);
  await closed.promise;
  expect(readdirSync(cacheDir)).toEqual([]);
});

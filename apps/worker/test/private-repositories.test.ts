import { execSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startGitHost } from "@remit/testkit/git";
import { afterAll, afterEach, expect, test } from "vitest";
import { ofType, problemOf, startStack } from "../../web/test/support/stack.ts";
import { hostedScene, leaked } from "./support/hosted.ts";
import { addedLines } from "./support/runs.ts";

const [host, elsewhere, closed] = await Promise.all([startGitHost(), startGitHost(), startGitHost()]);
const folder = mkdtempSync(join(tmpdir(), "remit-git-"));
afterAll(() =>
  Promise.all([host.close(), elsewhere.close(), closed.close()]).then(() => rmSync(folder, { recursive: true })),
);
afterEach(() => void (host.intercept = null));

// The worker's git notes its arguments, which any account on the host could read.
const realGit = execSync("command -v git", { encoding: "utf8" }).trim();
writeFileSync(join(folder, "git"), `#!/bin/sh\necho "$*" >> '${folder}/arguments'\nexec '${realGit}' "$@"\n`, {
  mode: 0o755,
});
writeFileSync(
  join(folder, "authorities"),
  [host, elsewhere, closed].map(({ caFile }) => readFileSync(caFile, "utf8")).join(""),
);
const stack = await startStack({
  REMIT_EGRESS_CA: join(folder, "authorities"),
  REMIT_EGRESS_ALLOW: [host, elsewhere].map(({ url }) => `127.0.0.1/32:${new URL(url).port}`).join(","),
});
await stack.start("worker", { PATH: `${folder}:${process.env.PATH}` });

function cache() {
  const files = readdirSync(join(stack.platform.settings.dataDir, "sources"), { recursive: true, withFileTypes: true });
  return files.flatMap((file) => (file.isFile() ? readFileSync(join(file.parentPath, file.name), "latin1") : []));
}

const failed = (code: string, cause: string) => ({ code, message: expect.stringContaining(cause) });
const revoke = (orgId: string) =>
  stack.admin`update connections set revoked_at = now() where org_id = ${orgId} and name = 'code'`;
const gitmodules = (urls: Record<string, string>) =>
  Object.entries(urls)
    .map(([path, url]) => `[submodule "${path}"]\npath = ${path}\nurl = ${url}\n`)
    .join("");

test("a token fetches a private repository at a branch, a tag or a commit, and is left nowhere", async () => {
  const script = "{ env; cat .git/config; tr '\\0' '\\n' < /proc/1/environ || true; } > /output/seen; cp version copy";
  const { org, repository, run } = await hostedScene(stack, host, { by: "git", script, files: { version: "first\n" } });
  repository.git("tag", "v1", "main");
  const commit = repository.commit({ version: "second\n" });
  repository.commit({ version: "branch\n" }, "feature/x");
  repository.commit({ version: "head\n" });

  const runs = await Promise.all(["feature/x", "v1", commit].map((ref) => run({ ref })));
  const diffs = await Promise.all(runs.map(({ id }) => org.text("getRunDiff", id)));
  expect(diffs.flatMap(addedLines)).toEqual(["branch", "first", "second"]);
  const plans = await Promise.all(runs.map(({ id }) => org.call("planPublication", { run_id: id })));
  expect(plans.map(({ plan }) => plan?.base)).toEqual(["feature/x", "main", "main"]);

  const seen = await new Response(
    await org.call("getRunFile", { run_id: runs[0]!.id, path: "seen", review: true }),
  ).text();
  const passed = readFileSync(join(folder, "arguments"), "utf8");
  expect([seen, passed]).toEqual([expect.stringContaining("[core]"), expect.stringContaining(repository.url)]);
  expect(seen).not.toMatch(/Authorization|127\.0\.0\.1:\d+\/team/);
  expect(await leaked(stack, host, seen, passed, ...cache())).toEqual([]);
});

test("an App's token is for that one repository, can only read, and is revoked after the fetch", async () => {
  const { app, repository, owner, run } = await hostedScene(stack, host, { by: "app" });
  expect((await run()).status).toBe("completed");
  expect(host.grants.filter(({ appId }) => appId === app!.id)).toMatchObject([
    {
      repositories: [repository.name],
      permissions: expect.toSatisfy((all) => JSON.stringify(all) === '{"contents":"read"}'),
      revoked: true,
    },
  ]);

  const [open, hidden] = [false, true].map((isPrivate) =>
    host.addRepository(`${owner}/${isPrivate}`, undefined, { private: isPrivate }),
  );
  expect((await run({ repository: { url: open!.url } })).status).toBe("completed");
  expect((await run({ repository: { url: hidden!.url } })).outcome).toEqual(
    failed("repository_unavailable", "The App is not installed"),
  );
  expect(await leaked(stack, host, ...cache())).toEqual([]);
});

test("a second run fetches only what is new, and a run that may not read the repository gets nothing of the cache", async () => {
  const files = { "README.md": "hello\n", large: randomBytes(300_000) };
  const { org, repository, connection, run, requests } = await hostedScene(stack, host, { files });
  const sent = () => requests().reduce((sum, { bytes }) => sum + bytes, 0);
  const { commit } = await run();
  const first = sent();
  repository.commit({ more: "more\n" });
  expect((await run()).status).toBe("completed");
  expect([first > 300_000, sent() - first < 10_000]).toEqual([true, true]);

  await org.apply({ ...connection, secret: { value: host.addToken([]) } });
  expect((await run({ ref: commit! })).outcome?.code).toBe("repository_unavailable");
  await revoke(org.tenant.orgId);
  expect((await run({ ref: commit! })).outcome).toEqual(
    failed("repository_unavailable", "needs a git or github connection"),
  );

  // Even with the host's leave, what a connection fetched is no start for a run without it.
  repository.private = false;
  const before = sent();
  expect((await run({ ref: commit! })).status).toBe("completed");
  expect(sent() - before).toBeGreaterThan(300_000);
});

test("a credential follows no redirect, and a server that quotes it gets it into no record", async () => {
  const { run } = await hostedScene(stack, host, { by: "git" });
  host.intercept = ({ url = "" }, response) => response.writeHead(307, { location: `/moved${url}` }).end();
  expect((await run()).outcome).toEqual(failed("repository_unavailable", "redirect"));

  const withApp = await hostedScene(stack, host, { by: "app" });
  expect((await withApp.run()).outcome).toEqual(failed("repository_unavailable", "redirect"));
  expect(host.requests.filter(({ path }) => path.startsWith("/moved"))).toEqual([]);

  // Only the fetch knows an App's tokens, so nothing later would hide them.
  const quoted = () => `no ${host.requests.at(-1)!.credential} here`;
  host.intercept = ({ url = "" }, response, serve) =>
    url.startsWith("/api") ? serve() : response.writeHead(500, { "content-type": "text/plain" }).end(quoted());
  expect((await withApp.run()).outcome?.message).toMatch(/no \[REDACTED.* here/);
  host.intercept = (_, response) => response.writeHead(401).end(JSON.stringify({ message: quoted() }));
  expect((await withApp.run()).outcome?.message).toMatch(/GitHub answered 401: no \[REDACTED.*Check `app_id`/);
  expect(await leaked(stack, host)).toEqual([]);
});

test("submodules are fetched under the same rules, and a diff says when it leaves out work in one", async () => {
  const script =
    "cat lib/name lib/inner/name whole/name public/name > seen; echo changed >> lib/inner/name; echo new > local/file";
  const { org, owner, repository, run } = await hostedScene(stack, host, { by: "git", script });
  const head = (of: typeof repository) => ({ submodule: of.branches().main! });
  const inner = host.addRepository(`${owner}/inner`, { name: "inner\n" });
  const library = host.addRepository(`${owner}/library`, {
    name: "library\n",
    inner: head(inner),
    ".gitmodules": gitmodules({ inner: "../inner.git" }),
  });
  const open = elsewhere.addRepository(`${owner}/library`, { name: "public\n" }, { private: false });
  const beside = host.addRepository(`${owner}-other/secret`);
  const urls = {
    lib: "../library.git",
    whole: inner.url,
    public: open.url,
    beside: beside.url,
    local: `file://${inner.path}`,
    plain: inner.url.replace("https", "http"),
    closed: `${closed.url}/a/b.git`,
  };
  const links = {
    lib: head(library),
    whole: head(inner),
    public: head(open),
    beside: head(beside),
    local: head(inner),
    plain: head(inner),
    closed: head(inner),
  };
  repository.commit({ ...links, ".gitmodules": gitmodules(urls) });

  const { id } = await run();
  const events = await org.events(id);
  const report = (all: typeof events) =>
    Object.fromEntries(
      ofType(all, "run.source_resolved")[0]!.payload.submodules!.map(({ path, problem }) => [path, problem]),
    );
  expect(report(events)).toEqual({
    lib: null,
    "lib/inner": null,
    whole: null,
    public: null,
    beside: expect.stringContaining("It is private"),
    local: expect.stringContaining("not a plain https one"),
    plain: expect.stringContaining("not a plain https one"),
    closed: expect.stringContaining("REMIT_EGRESS_ALLOW"),
  });
  expect([closed.requests, (await org.call("verifyRun", { run_id: id })).faults]).toEqual([[], []]);
  const outside = [...elsewhere.requests, ...host.requests.filter(({ path }) => path.includes(beside.name))];
  expect(new Set(outside.map(({ credential }) => credential))).toEqual(new Set([null]));

  const diff = await org.text("getRunDiff", id);
  expect([addedLines(diff), diff.match(/^diff /gm)!.length]).toEqual([["library", "inner", "inner", "public"], 1]);
  expect(ofType(events, "artifact.failed")[0]!.payload.message).toMatch(
    /: the changes in the submodule lib\/inner, the files in the submodule local\.$/,
  );

  const untrusted = report(await org.events((await run({ tier: "untrusted" })).id));
  expect([untrusted.lib, untrusted.public]).toEqual([expect.stringContaining("It is private"), null]);
});

test("a private submodule reaches no later run through the cache of its setup, whose files in it are not the agent's", async () => {
  const { org, owner, repository, connection, run } = await hostedScene(stack, host, {
    script: "cat lib/name > seen || true",
    agent: { setup: { commands: ["echo built > lib/built"] } },
  });
  const library = host.addRepository(`${owner}/library`, { name: "library\n" });
  const lib = { submodule: library.branches().main! };
  repository.commit({ lib, ".gitmodules": gitmodules({ lib: library.url }), "package-lock.json": "{}" });
  async function seen() {
    const { id } = await run();
    expect(ofType(await org.events(id), "artifact.failed")).toEqual([]);
    return addedLines(await org.text("getRunDiff", id));
  }
  expect(await seen()).toEqual(["library"]);
  await org.apply({ ...connection, secret: { value: host.addToken([repository.name]) } });
  expect(await seen()).toEqual([]);
});

test("a connection that is revoked during a fetch is not used again", async () => {
  const { org, owner, repository, run, requests } = await hostedScene(stack, host);
  const library = host.addRepository(`${owner}/library`);
  repository.commit({ lib: { submodule: library.branches().main! }, ".gitmodules": gitmodules({ lib: library.url }) });
  host.intercept = (_request, _response, serve) => revoke(org.tenant.orgId).then(() => serve());
  expect((await run()).outcome).toEqual(failed("connection_unusable", "has been revoked"));
  expect(requests().filter(({ path }) => path.includes("library"))).toEqual([]);
});

test("a run takes its starter's own connection, else the repository's, else the team's closest", async () => {
  const { org, owner, repository, connection, start } = await hostedScene(stack, host);
  const git = (name: string, path: string, more = {}) => ({
    ...connection,
    name,
    type: "git",
    base_url: host.url + path,
    ...more,
  });
  async function chosen(...request: Parameters<typeof start>) {
    const { id } = await start(...request);
    await org.call("cancelRun", { run_id: id });
    const { source, connections } = (await org.call("getRunSpec", { run_id: id })).spec;
    return connections?.find((bound) => source.kind === "url" && bound.id === source.connection_id)?.name;
  }
  await org.apply(
    git("near", `/${owner}`),
    git("beside", `/${owner}/shopping`),
    git("mine", `/${owner}/shop`, { personal: true }),
  );
  expect(await chosen()).toBe("near");
  expect(await chosen({ repository: { url: `${elsewhere.url}/${repository.name}` } })).toBeUndefined();

  const save = (name: string) => org.call("saveRepository", { name: "shop", url: repository.url, connection: name });
  expect((await save("code")).change).toBe("updated");
  expect([await chosen(), await chosen({ connections: ["mine"] })]).toEqual(["code", "mine"]);
  expect((await org.call("testConnection", { name: "code" })).established).toContain(
    `The credential can fetch ${repository.url}.`,
  );
  expect((await org.call("listRepositories", {})).items[0]).toMatchObject({ name: "shop", connection: "code" });
  expect((await org.call("listResources", { kind: "Repository", name: "shop" })).items[0]!.yaml).toContain(
    "connection: code",
  );
  for (const [name, cause] of Object.entries({
    beside: "only for addresses under",
    model: "type git or github",
    mine: "--with",
  })) {
    expect((await problemOf(save(name))).detail).toContain(cause);
  }

  const team = await org.call("createTeam", { slug: "other", name: "Other" });
  const theirs = { name: "theirs", team: team.slug, url: repository.url, connection: "code" };
  expect((await problemOf(org.call("saveRepository", theirs))).code).toBe("unknown_reference");
  await stack.admin`update connections set team_id = ${team.id} where org_id = ${org.tenant.orgId} and name = 'code'`;
  expect((await problemOf(start())).detail).toContain("is not the agent's team's");
});

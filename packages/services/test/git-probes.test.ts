import { createEgress } from "@remit/egress";
import { startGitHost } from "@remit/testkit/git";
import { afterAll, afterEach, expect, test } from "vitest";
import type { ConnectionRow } from "../src/connections/read.ts";
import { withLogin } from "../src/repositories/login.ts";
import { probeGit, probeGitHub } from "../src/repositories/probe.ts";

const host = await startGitHost();
const egress = createEgress({ allow: "127.0.0.1/32", caFile: host.caFile });
afterAll(() => Promise.all([egress.close(), host.close()]));
afterEach(() => void (host.intercept = null));
const { signal } = new AbortController();

const shop = host.addRepository("acme/shop");
const open = host.addRepository("acme/open", undefined, { private: false });
const app = host.addApp([shop.name], { contents: "write" });

function probe(type: "git" | "github", secret: string, repositories: string[], settings = {}) {
  const row = { type, baseUrl: type === "git" ? `${host.url}/acme` : host.apiUrl, settings } as ConnectionRow;
  return (type === "git" ? probeGit : probeGitHub)({
    row,
    credential: { secret, headers: {} },
    egress,
    signal,
    repositories,
  });
}
const saying = (...parts: string[]) => parts.map((part) => expect.stringContaining(part));

test("a git connection's test tells fetching from pushing, and a public repository from a working credential", async () => {
  expect(await probe("git", host.addToken([shop.name]), [shop.url, open.url])).toEqual({
    established: saying(`can fetch ${shop.url}`, "begin a push", "as it can with no credential"),
    not_established: saying(`publish to ${open.url}`, "Nothing was pushed"),
    problem: null,
  });
  expect((await probe("git", "wrong-token", [shop.url])).problem).toContain("answered 401");
  expect(await probe("git", "wrong-token", [])).toEqual({
    established: saying("can be reached"),
    not_established: saying("That the credential works", "Nothing was pushed"),
    problem: null,
  });
  expect(host.requests.filter(({ method }) => method === "POST")).toEqual([]);
});

test("a github connection's test names the user or the App, and what the App lacks", async () => {
  expect((await probe("github", host.addToken([shop.name]), [shop.url])).established).toEqual(
    saying("the user example", "can fetch", "begin a push"),
  );
  expect((await probe("github", "wrong-token", [])).problem).toBe("GitHub answered 401: Bad credentials.");
  expect(await probe("github", app.privateKey, [shop.url, open.url], { app_id: app.id })).toEqual({
    established: saying("the App Example", "can fetch"),
    not_established: saying("may not write pull_requests", "Nothing was pushed"),
    problem: expect.stringContaining("not installed on acme/open"),
  });
  expect((await probe("github", app.privateKey, [], { app_id: app.id + 1 })).problem).toContain("401");
  host.intercept = ({ headers }, response) =>
    response.writeHead(401).end(JSON.stringify({ message: headers.authorization }));
  expect((await probe("github", "quoted-back", [])).problem).toMatch(/^GitHub answered 401: Bearer \[REDACTED/);
});

test("no credential goes to an address outside its connection", async () => {
  const [token, url] = [host.addToken([shop.name]), `${host.url}/other/shop.git`];
  expect((await probe("git", token, [url])).problem).toContain("is not under");
  const key = { id: "", name: "code", type: "git", base_url: `${host.url}/acme`, settings: {}, secret: token } as const;
  await expect(withLogin({ egress, signal }, key, url, "fetch", async (login) => login)).rejects.toThrow(
    "does not cover",
  );
  expect(host.requests.filter(({ credential }) => credential === token)).toEqual([]);
});

test("an App's token is not used if it reaches more than was asked for, nor made in another installation", async () => {
  const key = { id: "", name: "code", type: "github", base_url: host.apiUrl, secret: app.privateKey } as const;
  const lend = (settings = {}) =>
    withLogin(
      { egress, signal },
      { ...key, settings: { app_id: app.id, ...settings } },
      shop.url,
      "fetch",
      async () => "used",
    );
  expect(await lend({ installation_id: app.installationId })).toBe("used");
  await expect(lend({ installation_id: 1 })).rejects.toThrow("not in the connection's installation");
  for (const wider of [{ repositories: undefined }, { permissions: { contents: "write" } }]) {
    const token = {
      token: "a-wider-token",
      permissions: { contents: "read" },
      repositories: [{ name: "shop" }],
      ...wider,
    };
    host.intercept = ({ method }, response, serve) =>
      method === "POST" ? response.end(JSON.stringify(token)) : serve();
    await expect(lend()).rejects.toThrow("more than was asked for");
  }
});

import { once } from "node:events";
import { chmodSync, copyFileSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:https";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { steps } from "@remit/testkit";
import { createAuthority } from "@remit/testkit/registry";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { findPython } from "../../../infra/testing/python.ts";
import { ofType, startStack } from "../../web/test/support/stack.ts";
import { createFixture } from "./source-support.ts";
import {
  allowing,
  applying,
  hostsIn,
  newSecret,
  OPEN_LOOPBACK,
  OUTSIDE,
  registryConnection,
  registryFor,
  scripted,
} from "./support/dependencies.ts";
import { HARNESSES } from "./support/harnesses.ts";
import { addedLines, type RunOptions, startRun } from "./support/runs.ts";

const authority = createAuthority(OUTSIDE, "localhost");
const { tls } = authority;
afterAll(authority.remove);

const toolchain = mkdtempSync(join(tmpdir(), "remit-toolchain-"));
afterAll(() => rmSync(toolchain, { recursive: true }));
chmodSync(toolchain, 0o777);
mkdirSync(join(toolchain, "bin"));
copyFileSync(join(import.meta.dirname, "../../../node_modules/pnpm/pnpm"), join(toolchain, "bin/pnpm"));

const python = findPython();
if (!python) throw new Error("There is no Python with pip. Run the tests with `npm test`.");

const stack = await startStack({
  ...OPEN_LOOPBACK,
  REMIT_EGRESS_CA: authority.file,
  REMIT_TOOLCHAINS: [toolchain, ...(python === "/usr" ? [] : [python])].join(","),
});
await Promise.all([stack.start("gateway"), stack.start("worker")]);

/** Runs a script as the agent, and gives what it printed. */
async function run(script: string, { agent, ...options }: RunOptions = {}) {
  const { org, id } = await startRun(stack, steps([]), { agent: { ...scripted(script), ...agent }, ...options });
  const { outcome } = await org.finished(id);
  const log = await org.text("getRunLog", id);
  expect(outcome?.code, log).toBe("completed");
  return {
    said: outcome!.message.split("\n"),
    log,
    events: await org.events(id),
    diff: await org.text("getRunDiff", id),
  };
}

const json = (value: object) => `${JSON.stringify(value, null, 2)}\n`;

test("npm installs scoped and plain packages from two private registries, and its lock file names their own addresses", async () => {
  const [secret, password] = [newSecret(), newSecret()];
  const scoped = await registryFor({ secret, tls });
  const plain = await registryFor({ secret: password, username: "reader" });
  const pad = plain.publishNpm({ name: "pad" });
  const money = scoped.publishNpm({ name: "@acme/money", dependencies: { pad: "^1.0.0" } });
  const { said, diff, events, log } = await run(
    `npm install @acme/money >&2
     rm -r node_modules ~/.npm
     npm ci >&2
     node -p 'require("@acme/money") + " " + require("pad")'
     cat ~/.npmrc /proc/*/environ | tr '\\0' '\\n' >&2`,
    {
      files: { "package.json": json({ name: "shop" }), ".gitignore": "node_modules\n" },
      before: applying(
        registryConnection("scoped", scoped.url, secret, { scopes: ["@acme"] }),
        registryConnection("plain", plain.url, password, { username: "reader" }),
      ),
      agent: { connections: ["scoped", "plain"] },
    },
  );

  expect(said).toEqual(["@acme/money pad"]);
  expect([...diff.matchAll(/"resolved": "(.*)"/g)].map(([, url]) => url)).toEqual([money.resolved, pad.resolved]);
  expect(hostsIn(events)).toEqual(["agent allow scoped", "agent allow plain"]);
  expect(ofType(events, "host.decision")).toHaveLength(scoped.requests.length + plain.requests.length);
  expect([...scoped.requests, ...plain.requests].filter(({ authorised }) => !authorised)).toEqual([]);
  // The log would show a marker where a credential had been.
  expect(log).toContain("HTTPS_PROXY=http://127.0.0.1:");
  expect(log.replace(/^ANTHROPIC_API_KEY=.*/gm, "")).not.toContain("REDACTED");
});

test("a pnpm workspace installs in setup, with pnpm from the operator's read-only toolchain", async () => {
  const secret = newSecret();
  const [open, closed] = [await registryFor({ tls }), await registryFor({ secret, tls, host: "localhost" })];
  open.publishNpm({ name: "pad" });
  closed.publishNpm({ name: "@acme/money" });
  closed.publishNpm({ name: "@acme/tax" });
  const { said, diff, events } = await run(
    `node -p 'require("./packages/web")'
     touch ${toolchain}/planted 2>&1 || true
     git add --force pnpm-lock.yaml
     pnpm --filter web add @acme/tax >&2`,
    {
      files: {
        ".npmrc": `registry=${open.url}\n`,
        "package.json": json({ name: "shop", private: true }),
        "pnpm-workspace.yaml": "packages: [packages/*]\n",
        "packages/api/package.json": json({ name: "api", dependencies: { pad: "1.0.0", "@acme/money": "1.0.0" } }),
        "packages/api/index.js": 'module.exports = [require("pad"), require("@acme/money")].join();\n',
        "packages/web/package.json": json({ name: "web", dependencies: { api: "workspace:*" } }),
        "packages/web/index.js": 'module.exports = require("api");\n',
      },
      before: applying(registryConnection("acme", closed.url, secret, { scopes: ["@acme"] })),
      agent: { connections: ["acme"], setup: { commands: ["pnpm install"], hosts: [OUTSIDE] } },
    },
  );

  expect(said).toEqual(["pad,@acme/money", expect.stringContaining("Read-only file system")]);
  expect(hostsIn(events).toSorted()).toEqual(["agent allow acme", `setup allow ${OUTSIDE}`, "setup allow acme"]);
  expect(diff.match(/^\+\+\+ .*/gm)).toEqual(["+++ b/packages/web/package.json", "+++ b/pnpm-lock.yaml"]);
  expect(diff).not.toContain("127.0.0.1");
});

test("pip installs from a private index, and from a host that a rule names", async () => {
  const secret = newSecret();
  const [open, closed] = [await registryFor({ tls }), await registryFor({ secret, tls })];
  closed.publishPypi({ name: "acme-money" });
  open.publishPypi({ name: "pad" });
  const { said, events } = await run(
    `python3 -m venv /tmp/venv
     /tmp/venv/bin/pip install acme-money >&2
     /tmp/venv/bin/pip install --index-url ${open.url}simple/ pad >&2
     /tmp/venv/bin/python -c 'import acme_money, pad; print(acme_money.NAME, pad.NAME)'`,
    {
      before: applying(registryConnection("index", closed.url, secret, { ecosystem: "pypi" })),
      agent: { connections: ["index"] },
      policy: allowing(OUTSIDE),
    },
  );

  expect(said).toEqual(["acme-money pad"]);
  expect(hostsIn(events)).toEqual(["agent allow index", `agent allow ${OUTSIDE}`]);
  expect(open.requests.filter(({ headers }) => headers.authorization)).toEqual([]);
});

test("git and fetch reach a named host over https and http, and the sandbox has no other way there", async () => {
  const source = await createFixture();
  const secure = createServer(tls, source.backend);
  await once(secure.listen(0, OUTSIDE), "listening");
  onTestFinished(() => secure.close().closeAllConnections());
  const { port } = secure.address() as AddressInfo;
  const [site, plainSite] = [await registryFor({ tls }), await registryFor()];
  for (const one of [site, plainSite]) one.handle("hello", (request, response) => void request.pipe(response));

  const { said, events } = await run(
    `git clone --quiet https://${OUTSIDE}:${port}/repository /tmp/secure && git -C /tmp/secure rev-parse HEAD
     git clone --quiet ${source.url} /tmp/plain && git -C /tmp/plain rev-parse HEAD
     node --input-type=module -e '
       import { createServer } from "node:http";
       const inside = createServer((_, response) => response.end("inside")).listen(0);
       for (const url of ["${site.url}hello", "${plainSite.url}hello", "http://127.0.0.1:" + inside.address().port]) {
         console.log(await (await fetch(url, { method: "POST", body: url.split(":")[0] })).text());
       }
       process.exit(0);' 2>&1
     NODE_USE_ENV_PROXY=0 node -e 'fetch("${plainSite.url}hello").catch((error) => console.log(error.cause.code))'`,
    { policy: allowing(OUTSIDE, "127.0.0.1") },
  );

  expect(said).toEqual([source.head, source.head, "https", "http", "inside", "ECONNREFUSED"]);
  expect(hostsIn(events)).toEqual([`agent allow ${OUTSIDE}`, "agent allow 127.0.0.1"]);
});

test("beside a registry's address, its host is an ordinary one, and is sent no credential", async () => {
  const secret = newSecret();
  const registry = await registryFor({ secret, tls });
  const script = `node -e 'fetch("${new URL("/other", registry.url).href}").then(async (reply) => console.log(reply.status, await reply.text()))'`;
  const options = {
    before: applying(registryConnection("acme", registry.url, secret)),
    agent: { connections: ["acme"] },
  };
  const [closed, open] = await Promise.all([
    run(script, options),
    run(script, { ...options, policy: allowing(OUTSIDE) }),
  ]);

  expect(closed.said[0]).toMatch(/^403 .*no rule names this host.*covers only what is under \/repository\//);
  expect(open.said[0]).toMatch(/^401 .*Give a valid credential/);
  expect(registry.requests.map(({ path, headers }) => [path, headers.authorization])).toEqual([["/other", undefined]]);
});

test.for(HARNESSES)("$name's commands use the proxy, and a refusal tells it which host to allow", async (harness) => {
  const [site, other] = [await registryFor({ tls }), await registryFor({ host: "127.0.0.3" })];
  site.handle("hello", (_request, response) => void response.end("hello"));
  const get = (url: string) =>
    `node -e 'fetch("${url}").then((reply) => reply.text()).then(console.log, () => process.exit(3))'`;
  const script = steps([
    { calls: [harness.shell(get(`${other.url}hello`))] },
    ({ results }) => ({ text: results[0]!.text, calls: [harness.shell(`${get(`${site.url}hello`)} > got.txt`)] }),
    ({ results }) => ({ text: `Then: ${results[0]!.text}` }),
  ]);
  const { agent, connection } = harness;
  const { org, id } = await startRun(stack, script, { agent, connection, policy: allowing(OUTSIDE, "localhost") });

  expect((await org.finished(id)).outcome).toEqual({
    code: "completed",
    message: expect.not.stringContaining("Remit"),
  });
  const events = await org.events(id);
  const told = ofType(events, "model.replied")[1]!.payload.text;
  expect(told).toContain(`To allow it, add "- allow: { host: ['127.0.0.3'] }" to the rules of policy test.`);
  expect(told).toMatch(/code 3/);
  expect(addedLines(await org.text("getRunDiff", id))).toEqual(["hello"]);
  expect(hostsIn(events)).toEqual(["agent deny 127.0.0.3", `agent allow ${OUTSIDE}`]);
  expect(other.requests).toEqual([]);
});

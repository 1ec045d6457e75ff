import { execFile } from "node:child_process";
import { X509Certificate } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { type IncomingMessage, request, type RequestOptions } from "node:http";
import type { AddressInfo, Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { connect, createServer } from "node:tls";
import { promisify } from "node:util";
import type { SandboxCredential } from "@remit/contracts";
import { finishRun, redactorFor } from "@remit/services";
import { authorityExpiry, renewAuthority } from "@remit/services/keys";
import { ensureKeys } from "@remit/services/start";
import { certifySandbox, fingerprintOf, readAuthorities } from "@remit/services/workload";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { freePort } from "../../cli/src/local/ports.ts";
import type { Dial } from "../../runner/src/gateway/dial.ts";
import { dialTls } from "../../runner/src/gateway/tls.ts";
import { sendToGateway } from "../../runner/src/relay/gateway.ts";
import { eventually, startStack } from "../../web/test/support/stack.ts";
import {
  allowing,
  applying,
  newSecret,
  OUTSIDE,
  registryConnection,
  registryFor,
} from "../../worker/test/support/dependencies.ts";
import { startGateway } from "../src/server.ts";
import { createContexts } from "../src/tls/contexts.ts";
import { liveRun, request as modelRequest } from "./support/live-run.ts";
import { echoServer, proxyClient } from "./support/proxy.ts";

const HOUR = 3_600_000;
const [port, canary] = [await freePort(), await freePort()];
const stack = await startStack({
  REMIT_GATEWAY_LISTEN: `127.0.0.1:${port}`,
  REMIT_GATEWAY_CANARY_PORT: String(canary),
  REMIT_EGRESS_ALLOW: "127.0.0.0/8",
  REMIT_SANDBOX_EGRESS_ALLOW: "127.0.0.0/8",
});
const { platform } = stack;
const gateway = await startGateway(platform);
const done = new AbortController();
afterAll(() => {
  done.abort();
  return gateway.stop();
});

const reach = (credential: SandboxCredential, at = port) =>
  dialTls({ hosts: ["127.0.0.1"], port: at }, credential, done.signal);
const lifeOf = ({ validFromDate, validToDate }: X509Certificate) => validToDate.getTime() - validFromDate.getTime();

async function live(changes?: Parameters<typeof liveRun>[2]) {
  const run = await liveRun(stack, () => ({ text: "Hello." }), changes);
  const credential = await certifySandbox(platform, run.workload);
  return { ...run, credential, ...reach(credential) };
}

async function statusOf(dial: Dial, options: RequestOptions, body?: object) {
  const reply = await sendToGateway(dial, options, body && Buffer.from(JSON.stringify(body)));
  await text(reply);
  return reply.statusCode;
}

const ask = (dial: Dial, token: string, path = "/v1/messages") =>
  statusOf(dial, { method: "POST", path, headers: { "x-api-key": token } }, modelRequest());

function scratchInstall() {
  const dataDir = mkdtempSync(join(tmpdir(), "remit-authority-"));
  onTestFinished(() => rmSync(dataDir, { recursive: true }));
  ensureKeys(dataDir);
  return { ...platform, settings: { ...platform.settings, dataDir } };
}

test("a run's events name the id and the key of its certificate, which lasts 24 hours", async () => {
  const [run, other] = [await live(), await live()];
  const id = `spiffe://${platform.installId}.remit/org/${run.org.tenant.orgId}/run/${run.id}`;
  const key_sha256 = fingerprintOf(run.certificate().publicKey);
  expect(await run.payloads("run.started")).toEqual([{ sandbox: "test", identity: { id, key_sha256 } }]);
  expect([run.certificate().subjectAltName, lifeOf(run.certificate())]).toEqual([`URI:${id}`, 24 * HOUR]);
  expect(fingerprintOf(other.certificate().publicKey)).not.toBe(key_sha256);
});

test("on every route a token works with its own run's certificate, and with no other", async () => {
  const secret = newSecret();
  const [registry, host, echo] = [await registryFor({ secret }), await registryFor({ secret }), await echoServer()];
  registry.publishNpm({ name: "money" });
  const run = await live({
    policy: allowing(OUTSIDE),
    agent: { connections: ["acme"] },
    before: applying(registryConnection("acme", registry.url.slice(0, -1), secret)),
  });
  const headers = { "proxy-authorization": `Bearer ${run.token}` };

  async function everyRoute(dial: Dial) {
    const socket = await dial();
    const asking = request({ createConnection: () => socket, method: "CONNECT", path: echo.at, headers }).end();
    const [reply, tunnel] = (await once(asking, "connect")) as [IncomingMessage, Socket];
    return {
      facade: await ask(dial, run.token),
      abandon: await ask(dial, run.token, "/remit/abandon"),
      mcp: await ask(dial, run.token, "/remit/mcp/calls"),
      proxy: await statusOf(dial, { path: host.url, headers }),
      registry: await statusOf(dial, { path: `${registry.url}money`, headers }),
      tunnel: [reply.statusCode, await text(tunnel.end("there and back")).catch(() => "")],
    };
  }
  const reached = () => [run.model.requests, registry.requests, host.requests].map(({ length }) => length);

  const refused = { facade: 401, abandon: 401, mcp: 401, proxy: 403, registry: 403, tunnel: [403, expect.anything()] };
  expect(await everyRoute((await live()).dial)).toEqual(refused);
  expect([...reached(), echo.seen.connections]).toEqual([0, 0, 0, 0]);
  // This run has no MCP server, and that host wants a credential of its own.
  const served = { facade: 200, abandon: 200, mcp: 404, proxy: 401, registry: 200, tunnel: [200, "there and back"] };
  expect(await everyRoute(run.dial)).toEqual(served);
  expect(reached()).toEqual([1, 1, 1]);
});

test("no certificate, an expired one, and one from another authority get no answer", async () => {
  const run = await live();
  const { authority, server_name } = run.credential;
  const bare: Dial = async () => connect({ host: "127.0.0.1", port, rejectUnauthorized: false });
  const expired = await certifySandbox(platform, run.workload, Date.now() - 25 * HOUR);
  const foreign = { ...(await certifySandbox(scratchInstall(), run.workload)), authority, server_name };
  for (const dial of [bare, reach(expired).dial, reach(foreign).dial])
    await expect(ask(dial, run.token)).rejects.toThrow();
  expect([run.model.requests.length, await ask(run.dial, run.token)]).toEqual([0, 200]);
});

test("a run's certificate cannot pose as the gateway, nor can another install's gateway", async () => {
  const [run, hostile] = [await live(), await live()];
  const elsewhere = await createContexts({ ...platform, installId: "0".repeat(16) })();
  for (const [{ key, cert }, why] of [
    [hostile.credential, /purpose/],
    [elsewhere, /not the gateway's/],
  ] as const) {
    const impostor = createServer({ key, cert }, (socket) => socket.on("error", () => {}).end());
    await once(impostor.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void impostor.close());
    await expect(reach(run.credential, (impostor.address() as AddressInfo).port).dial()).rejects.toThrow(why);
  }
});

test("the gateway's certificate lasts 24 hours, and is replaced at half of that", async () => {
  let now = Date.now();
  const contexts = createContexts(platform, () => now);
  const current = async () => new X509Certificate((await contexts()).cert as string);
  const first = await current();
  now += 11 * HOUR;
  expect((await current()).fingerprint256).toBe(first.fingerprint256);
  now += 2 * HOUR;
  const second = await current();
  expect([lifeOf(first), lifeOf(second)]).toEqual([24 * HOUR, 24 * HOUR]);
  expect(second.validToDate.getTime() - first.validToDate.getTime()).toBe(13 * HOUR);
});

test("a long run renews its certificate for the same key, also across a new authority, until it ends", async () => {
  const run = await live();
  const aged = await certifySandbox(platform, run.workload, Date.now() - 13 * HOUR);
  const before = authorityExpiry(platform.settings.dataDir);
  expect(renewAuthority(platform.settings.dataDir).getTime()).toBeGreaterThan(before.getTime());
  expect(await ask(run.dial, run.token)).toBe(200);

  const { dial, certificate } = reach(aged);
  await eventually(() => expect(certificate().validToDate.getTime()).toBeGreaterThan(Date.now() + 23 * HOUR));
  expect(certificate().publicKey.equals(run.workload.publicKey)).toBe(true);
  expect(certificate().checkIssued(new X509Certificate(aged.authority))).toBe(false);
  expect(await ask(dial, run.token)).toBe(200);

  const renew = () => statusOf(dial, { method: "POST", path: "/remit/peer/certificate" });
  expect([await renew(), (await run.ask({}, { path: "/remit/peer/certificate" })).status]).toEqual([200, 403]);
  await finishRun(run.lease, await redactorFor(run.lease), { code: "completed", message: "" });
  expect(await renew()).toBe(403);
});

test("an old authority is trusted for 24 hours, and a damaged one can be replaced", () => {
  const { dataDir } = scratchInstall().settings;
  const trusted = (hours: number) => readAuthorities(dataDir, Date.now() + hours * HOUR).map(({ number }) => number);
  renewAuthority(dataDir);
  expect([trusted(23), trusted(25)]).toEqual([[2, 1], [2]]);
  writeFileSync(join(dataDir, "keys/authority-2.json"), "{");
  expect(() => authorityExpiry(dataDir)).toThrow(/is damaged/);
  renewAuthority(dataDir, Date.now() + 25 * HOUR);
  expect(trusted(25)[0]).toBe(3);
});

test("an install from before gains one authority, however many replicas start together", async () => {
  const { dataDir } = scratchInstall().settings;
  rmSync(join(dataDir, "keys/authority-1.json"));
  const module = JSON.stringify(join(import.meta.dirname, "../../../packages/services/src/secrets/authority.ts"));
  const script = `const { ensureAuthority, readAuthorities } = await import(${module});
    ensureAuthority(process.argv[1]);
    console.log(readAuthorities(process.argv[1])[0].key);`;
  const start = () => promisify(execFile)(process.execPath, ["--input-type=module", "-e", script, dataDir]);
  const keys = (await Promise.all([start(), start(), start()])).map(({ stdout }) => stdout);
  expect(new Set(keys).size).toBe(1);
  expect(readdirSync(join(dataDir, "keys")).filter((name) => name.startsWith("authority"))).toHaveLength(1);
});

test("the proxy refuses the listener and its canary, though their range is open", async () => {
  const [run, echo] = [await live({ policy: allowing("127.0.0.1") }), await echoServer("127.0.0.1")];
  const statuses = [];
  for (const at of [port, canary, echo.port]) {
    const { status, socket } = await proxyClient(stack, run.token).tunnel(`127.0.0.1:${at}`);
    socket.destroy();
    statuses.push(status);
  }
  expect(statuses).toEqual([403, 403, 200]);
});

import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { createClient } from "@remit/contracts";
import { createEgress } from "@remit/egress";
import { egressOptions, readSettings, signLogs } from "@remit/services";
import { startScriptedModel, steps } from "@remit/testkit";
import { expect, onTestFinished, test } from "vitest";
import { CHECKOUT } from "../../apps/cli/bootstrap/places.js";
import { freePort } from "../../apps/cli/src/local/ports.ts";
import { remit, watch } from "../../apps/cli/test/support/command.ts";
import { newInstall, up } from "../../apps/cli/test/support/install.ts";
import { liveRun } from "../../apps/gateway/test/support/live-run.ts";
import { namesIn, orgWithAgent } from "../../apps/web/test/support/forgetting.ts";
import { eventually, newKey, resources, startStack, yaml } from "../../apps/web/test/support/stack.ts";
import { bash, bundleOf } from "../../apps/worker/test/support/runs.ts";
import { readBacklog } from "../../packages/services/src/operating/backlog.ts";
import { command, LIGHT_AGENT, LIGHT_FILES } from "../chaos/light-agent.ts";
import { opsPorts, startCollector } from "./support/operating.ts";

const SERVERS = ["web", "gateway", "worker"] as const;
const stack = await startStack();

/** `remit up` with a run whose model has been asked for its second step, and waits to be let go. */
async function upWithRun(settings: Record<string, string>) {
  const [key, reached, go] = [newKey(), Promise.withResolvers<void>(), Promise.withResolvers<void>()];
  const last = () => (reached.resolve(), go.promise.then(() => ({ text: "PRIVATE reply" })));
  const model = await startScriptedModel({ key, script: steps([command("echo PRIVATE input"), last]) });
  onTestFinished(() => model.close());
  const install = await newInstall();
  const launcher = await up({ ...install, ...settings, REMIT_EGRESS_ALLOW: `127.0.0.1/32:${model.port}` });
  // Before the launcher is stopped, or its drain would wait for the model.
  onTestFinished(() => go.resolve());
  const bootstrap = ["admin", "bootstrap", "--org", "private-org", "--email", "owner@example.com", "--json"];
  const { token } = JSON.parse((await remit(bootstrap, { env: install })).stdout);
  const headers = { authorization: `Bearer ${token}` };
  const client = createClient({
    url: launcher.url,
    org: "private-org",
    fetch: (url, init) =>
      fetch(url, { ...init, headers: { ...headers, ...Object.fromEntries(new Headers(init.headers)) } }),
  });
  const content = yaml(...resources({ key, url: model.url, agent: LIGHT_AGENT }));
  await client.call("apply", { files: [{ name: "remit.yaml", content }] });
  const upload = await client.call("createUpload", { body: new Blob([bundleOf(LIGHT_FILES).bytes]).stream() });
  const repository = { name: "shop", upload_id: upload.id };
  const { id } = await client.call("createRun", { agent: "fixer", repository, task: "PRIVATE task" });
  await reached.promise;
  const logOf = (name: string) => readFileSync(join(install.REMIT_DATA_DIR, "logs", `${name}.log`), "utf8");
  return { ...launcher, install, id, key, headers, logOf, go: go.resolve };
}

test("under `remit up` each server is watched, and SIGTERM lets a run finish in one trace that holds no content", async () => {
  const [ops, collector, collectorKey] = [await opsPorts(), await startCollector(), newKey()];
  onTestFinished(collector.close);
  const { id, key, url, headers, logOf, go, stop, install } = await upWithRun({
    ...ops.setting,
    OTEL_EXPORTER_OTLP_ENDPOINT: collector.url,
    OTEL_EXPORTER_OTLP_HEADERS: `authorization=Bearer%20${collectorKey}`,
    OTEL_RESOURCE_ATTRIBUTES: "deployment.environment.name=staging",
    REMIT_DRAIN_SECONDS: "600",
    REMIT_LOG_LEVEL: "debug",
  });
  const runUrl = `${url}/api/v1/orgs/private-org/runs/${id}`;
  const requestId = (await fetch(runUrl, { headers })).headers.get("x-request-id");
  await fetch(`${url}/api/v1/PRIVATE`);
  const stream = (await fetch(`${url}/api/v1/orgs/private-org/runs/${id}/stream`, { headers })).text();

  for (const name of SERVERS) {
    expect([(await ops.get(name, "/healthz")).status, (await ops.get(name, "/readyz")).status]).toEqual([200, 200]);
    expect((await ops.get(name, "/metrics")).text).not.toMatch(new RegExp(`private|${id}`, "i"));
  }
  const requests = "remit_http_request_duration_seconds_count";
  expect(await ops.metric("web", `${requests}{method="GET",route="/api/v1/orgs/:org/runs/:run_id",status="200"}`)).toBe(
    1,
  );
  expect(await ops.metric("gateway", `${requests}{method="POST",route="/v1/messages",status="200"}`)).toBe(1);
  expect(await ops.metric("gateway", 'remit_gate_decisions_total{verdict="allow",stage="policy"}')).toBe(1);
  expect(
    await ops.metric("gateway", 'remit_model_call_duration_seconds_count{dialect="anthropic",outcome="replied"}'),
  ).toBe(1);
  expect(await ops.metric("worker", "remit_runs_live")).toBe(1);
  for (const path of ["/metrics", "/api/metrics", "/api/v1/metrics"])
    expect(await (await fetch(url + path)).text()).not.toContain("process_cpu");
  expect(readFileSync(join(install.REMIT_DATA_DIR, "running.json"), "utf8")).not.toContain(collectorKey);

  const stopped = stop();
  await eventually(async () => expect((await ops.get("worker", "/readyz")).status).toBe(503));
  go();
  expect((await stopped).status).toBe(0);
  expect(await stream).toContain('"code":"completed"');

  const spans = collector.spans().filter(({ traceId }) => traceId === id.replaceAll("-", ""));
  const root = spans.find(({ name }) => name === "run")!;
  expect(spans.filter(({ parentSpanId }) => parentSpanId !== root.spanId)).toEqual([root]);
  expect([...new Set(spans.map(({ service, name }) => `${service} ${name}`))].sort()).toEqual([
    "remit-gateway model.call",
    "remit-gateway model.request",
    "remit-gateway tool.decision",
    "remit-web run.created",
    "remit-worker run",
    "remit-worker run.agent",
    "remit-worker run.conclude",
    "remit-worker run.started",
  ]);
  expect(collector.received[0]).toMatchObject({
    path: "/v1/traces",
    headers: { authorization: `Bearer ${collectorKey}` },
  });
  const sent = collector.received.map(({ body }) => body).join();
  expect([sent.includes("staging"), sent.includes(requestId!)]).toEqual([true, true]);
  expect(sent).not.toMatch(new RegExp(`private|${key}`, "i"));
  const line = logOf("web")
    .split("\n")
    .find((one) => one.includes(requestId!));
  expect(JSON.parse(line!)).toMatchObject({ request_id: requestId, run_id: id, status: 200 });
});

test("Ctrl-C does not wait for a run", async () => {
  const { child, done, logOf } = await upWithRun({ REMIT_DRAIN_SECONDS: "600" });
  child.kill("SIGINT");
  expect((await done).status).toBe(0);
  for (const name of SERVERS) expect(logOf(name)).toContain('"seconds":0,"msg":"draining"');
});

async function startWeb(settings: Record<string, string>) {
  const port = String(await freePort());
  const env = {
    ...stack.env,
    REMIT_AUTH_DATABASE_URL: stack.platform.settings.authDatabaseUrl,
    REMIT_PORT: port,
    NEXT_TELEMETRY_DISABLED: "1",
    NEXT_MANUAL_SIG_HANDLE: "1",
    ...settings,
  };
  const next = [join(CHECKOUT, "node_modules/next/dist/bin/next"), "start", "--experimental-next-config-strip-types"];
  const args = [...next, "--hostname", "127.0.0.1", "--port", port];
  const web = watch(spawn(process.execPath, args, { cwd: join(CHECKOUT, "apps/web"), env: env as never }));
  onTestFinished(() => void web.child.kill("SIGKILL"));
  return { ...web, url: `http://127.0.0.1:${port}` };
}

test("draining web ends its streams, takes no new connection, and finishes an upload", async () => {
  const ops = await opsPorts();
  const web = await startWeb({ ...ops.setting, REMIT_DRAIN_SECONDS: "600" });
  await web.printed(/"msg":"ready"/);
  const org = await orgWithAgent(stack);
  const { id } = await org.queue();
  const base = `${web.url}/api/v1/orgs/${org.slug}`;
  const stream = await fetch(`${base}/runs/${id}/stream`, { headers: org.headers });
  const { readable: body, writable } = new TransformStream<Uint8Array>();
  const writer = writable.getWriter();
  const headers = { ...org.headers, "content-type": "application/octet-stream" };
  const uploading = fetch(`${base}/uploads`, { method: "POST", headers, body, duplex: "half" } as RequestInit);
  await writer.write(Buffer.from("first half, "));
  await eventually(() => expect(namesIn(stack, org, "blobs")).toHaveLength(1));

  const stopped = web.stop();
  expect(await stream.text()).toContain("run.created");
  expect(await ops.get("web", "/readyz")).toEqual({ status: 503, text: '{"status":"draining"}' });
  await expect(once(connect(Number(new URL(web.url).port), "127.0.0.1"), "connect")).rejects.toThrow("ECONNREFUSED");
  await writer.write(Buffer.from("second half"));
  await writer.close();
  expect(await (await uploading).json()).toMatchObject({ size: 23 });
  expect((await stopped).status).toBe(0);
  await org.call("cancelRun", { run_id: id });
});

test.each([
  [{ REMIT_DRAIN_SECONDS: "soon" }, "REMIT_DRAIN_SECONDS must be a whole number from 0 to 86400."],
  [{ REMIT_MAX_RUN: "3" }, "REMIT_MAX_RUN is not a setting. Did you mean REMIT_MAX_RUNS?"],
])("each server stops with one line for %j", async (bad, message) => {
  const { status, stderr } = await (await startWeb(bad)).done;
  expect([status, stderr]).toEqual([1, `The web server stopped: ${message}\n`]);
  for (const name of ["gateway", "worker"] as const) {
    const failure = await stack.start(name, bad).catch((error: Error) => error.message);
    expect(failure).toBe(`The ${name} did not start: The ${name} stopped: ${message}\n`);
  }
});

test("the launcher refuses a misspelt name, which it would not have passed on", async () => {
  const { status, stderr } = await remit(["up"], { env: { ...(await newInstall()), REMIT_MAX_RUN: "3" } });
  expect([status, stderr]).toEqual([1, expect.stringContaining("Did you mean REMIT_MAX_RUNS?")]);
});

test("a server whose port is taken says which", async () => {
  const ops = await opsPorts();
  const taken = createServer().listen(ops.ports.gateway, "127.0.0.1");
  onTestFinished(() => void taken.close());
  await once(taken, "listening");
  await expect(stack.start("gateway", ops.setting)).rejects.toThrow(
    `Port ${ops.ports.gateway} on 127.0.0.1 cannot be opened`,
  );
});

test("the backlog counts what waits in every organisation, and the oldest unsigned event", async () => {
  const gateway = await stack.start("gateway");
  onTestFinished(() => gateway.stop());
  const [one, two] = [await orgWithAgent(stack), await orgWithAgent(stack)];
  const queued = [await one.queue(), await one.queue(), await two.queue()];
  await stack.admin`update runs set created_at = now() - interval '1 hour' where id = ${queued[2]!.id}`;
  const run = await liveRun(stack, () => bash("mkdir asked"));
  (await run.open({ stream: true })).on("error", () => {}).resume();
  await run.org.pending(run.id);

  const backlog = await readBacklog(stack.platform);
  expect(backlog).toMatchObject({ queued: 3, live: 1, approvals: 1 });
  expect(backlog.queuedSeconds).toBeGreaterThanOrEqual(3600);
  expect(Math.min(backlog.approvalSeconds, backlog.unsignedSeconds)).toBeGreaterThan(0);
  while (await signLogs(stack.platform, { stoppedToo: false }));
  expect((await readBacklog(stack.platform)).unsignedSeconds).toBe(0);

  for (const [at, org] of [one, one, two].entries()) await org.call("cancelRun", { run_id: queued[at]!.id });
  expect(await readBacklog(stack.platform)).toMatchObject({
    queued: 0,
    unsignedSeconds: expect.toSatisfy((lag) => lag > 0),
  });
});

test("while PostgreSQL is away a server is alive and has metrics, but is not ready", async () => {
  const ops = await opsPorts();
  const servers = await Promise.all([stack.start("gateway", ops.setting), stack.start("worker", ops.setting)]);
  const role = new URL(stack.env.REMIT_APP_DATABASE_URL!).username;
  const letIn = () => stack.admin`alter role ${stack.admin(role)} login`;
  onTestFinished(async () => {
    await letIn();
    await Promise.all(servers.map((server) => server.stop()));
  });
  const readiness = async () => [
    (await stack.request("/api/v1/ready")).status,
    (await ops.get("gateway", "/readyz")).status,
    (await ops.get("worker", "/readyz")).status,
  ];
  expect(await readiness()).toEqual([200, 200, 200]);

  await stack.admin`alter role ${stack.admin(role)} nologin`;
  await stack.admin`select pg_terminate_backend(pid) from pg_stat_activity where usename = ${role}`;
  await eventually(async () => expect(await readiness()).toEqual([503, 503, 503]));
  expect((await ops.get("worker", "/healthz")).status).toBe(200);
  expect(await ops.metric("worker", "process_resident_memory_bytes")).toBeGreaterThan(0);
  expect(await ops.metric("worker", "remit_runs_queued")).toBeUndefined();
  await letIn();
  await eventually(async () => expect(await readiness()).toEqual([200, 200, 200]));
  expect(await ops.metric("worker", "remit_runs_queued")).toBe(0);
});

test("no tenant's address reaches another server's listener or the collector, though their range is open", async () => {
  const [ops, collector, other] = [await opsPorts(), await startCollector(), await startCollector()];
  const gateway = await stack.start("gateway", ops.setting);
  const egress = createEgress(
    egressOptions(readSettings({ ...stack.env, ...ops.setting, OTEL_EXPORTER_OTLP_ENDPOINT: collector.url })),
  );
  onTestFinished(async () => {
    for (const server of [collector, other]) server.close();
    await Promise.all([egress.close(), gateway.stop()]);
  });
  const ask = (url: string) =>
    egress.request({ url, method: "GET" }).then(
      ({ status }) => status,
      ({ code }) => code,
    );
  expect([
    await ask(other.url),
    await ask(collector.url),
    await ask(`http://127.0.0.1:${ops.ports.gateway}/metrics`),
  ]).toEqual([200, "refused", "refused"]);
});

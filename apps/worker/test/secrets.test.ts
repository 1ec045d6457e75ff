import { once } from "node:events";
import { readFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { type Route, routes } from "@remit/contracts";
import { steps } from "@remit/testkit";
import { expect, onTestFinished, test } from "vitest";
import { post } from "../../gateway/test/support/socket.ts";
import { addIdleApp } from "../../web/test/support/scene-github.ts";
import { checkInputs } from "../../web/test/support/scene-checks.ts";
import { incidentInputs } from "../../web/test/support/scene-incidents.ts";
import { triggerInputs } from "../../web/test/support/scene-triggers.ts";
import { webhookInputs } from "../../web/test/support/scene-webhooks.ts";
import { workspaceInputs } from "../../web/test/support/scene-workspace.ts";
import { newKey, ofType, startStack } from "../../web/test/support/stack.ts";
import { dump, filesUnder } from "./support/places.ts";
import { bash, startRun } from "./support/runs.ts";

const stack = await startStack();
await Promise.all([stack.start("gateway"), stack.start("worker")]);
const { dataDir } = stack.platform.settings;

test("the provider gets the real key, and it appears nowhere else", async () => {
  const [key, header] = [newKey(), newKey()];
  const look = `(env; cat /proc/*/environ /proc/*/cmdline; find /tmp /run -type f -exec cat {} +; ls ${dataDir}) 2>&1 | base64 > seen.txt`;
  const script = steps([
    bash(look),
    bash("env > /output/env.txt; mkdir asked"),
    { error: { status: 400, type: "invalid_request_error", message: `Bad request for ${key} and ${header}` } },
  ]);
  const { org, id, model, workspace } = await startRun(stack, script, {
    key,
    connection: { headers: { "X-Gateway-Key": header } },
    run: { task: `Someone pasted ${key} here.` },
  });

  const [approval] = await org.pending(id);
  const inSandbox = Buffer.from(readFileSync(join(workspace, "seen.txt"), "utf8"), "base64").toString("latin1");
  const runToken = /ANTHROPIC_API_KEY=([\w-]+)/.exec(inSandbox)![1]!;
  expect(inSandbox).toContain(`${dataDir}': No such file`);
  const whileLive = {
    inSandbox,
    workspace: filesUnder(workspace),
    liveDump: dump(stack),
    liveData: filesUnder(dataDir),
  };
  await org.call("approve", { approval_id: approval!.id });
  expect((await org.finished(id)).outcome?.message).toContain("Bad request for [");

  // Evidence holds an artifact only once it is released.
  for (const { kind, path, quarantined } of (await org.run(id)).artifacts) {
    if (quarantined) await org.call("releaseArtifact", { run_id: id, kind, path, reason: "The run is over." });
  }

  const { name: triggers, receipt_id } = (await triggerInputs(org)).getReceipt;
  const { incident_id } = (await incidentInputs(stack, id)).getIncident;
  const { getDrill, getReview } = await checkInputs(stack, org);
  const { manifest_id } = (await workspaceInputs(stack, org, id)).getManifest;
  const app = await addIdleApp(org, header);
  const { name: webhooks, delivery_id } = (await webhookInputs(org)).getDelivery;
  const replies = new Map<string, string>();
  for (const route of Object.values<Route>(routes).filter(({ method }) => method === "GET")) {
    const name =
      { triggers, webhooks, agents: "fixer", skills: "notes", repositories: "shop", connections: "model" }[
        route.path.split("/")[1]!
      ] ?? "test";
    const query = {
      "/runs/{run_id}/file": "?path=env.txt",
      "/retention/preview": "?days=30",
      "/search/ids": `?kind=run&short_id=${id.slice(0, 8)}`,
      "/log/inclusion": `?stream=${id}&seq=1`,
      "/log/consistency": "?from=1",
    }[route.path];
    const path = route.path
      .replace("{run_id}", id)
      .replace("{approval_id}", approval!.id)
      .replace("{delivery_id}", delivery_id)
      .replace("{receipt_id}", receipt_id)
      .replace("{incident_id}", incident_id)
      .replace("{manifest_id}", manifest_id)
      .replace("{drill_id}", getDrill.drill_id)
      .replace("{review_id}", getReview.review_id)
      .replace("{member_id}", approval!.run.started_by.id)
      .replace("{name}/app", `${app}/app`)
      .replace("{name}", name);
    const reply = await stack.request(`/api/v1/orgs/${org.slug}${path}${query ?? ""}`, { headers: org.headers });
    expect(reply.status, path).toBe(route === routes.getConnectionTools ? 409 : 200);
    replies.set(route.path, await reply.text());
  }
  for (const path of ["/runs/{run_id}/evidence", "/evidence", "/events", "/runs/{run_id}/report"]) {
    expect(replies.get(path), path).toContain("Bad request for [REDACTED:secret]");
  }
  const api = [...replies.values()].join("\n");
  const inEvidence = Array.from(api.matchAll(/"data":"([\w+/=]+)"/g), ([, data]) => atob(data!)).join("");
  expect(inEvidence).toContain("ANTHROPIC_API_KEY=[REDACTED:secret]");
  const after = {
    api,
    inEvidence,
    prompts: JSON.stringify(model.requests.map(({ body }) => body)),
    logs: stack.servers.map((server) => server.log()).join(),
    dump: dump(stack),
    data: filesUnder(dataDir),
  };
  expect(after.dump).toContain("Someone pasted");

  for (const { headers } of model.requests)
    expect(headers).toMatchObject({ "x-api-key": key, "x-gateway-key": header });
  expect(JSON.stringify(model.requests.map(({ headers }) => headers))).not.toContain(runToken);
  const places = (secret: string, within: Record<string, string>) =>
    Object.keys(within).filter((place) =>
      [secret, Buffer.from(secret).toString("hex")].some((form) => within[place]!.includes(form)),
    );
  expect(places(key, { ...whileLive, ...after })).toEqual([]);
  expect(places(header, { ...whileLive, ...after })).toEqual([]);
  expect(places(runToken, after)).toEqual([]);
  expect(places(org.token, after)).toEqual([]);
});

test("a listener on the host's loopback cannot be reached from the sandbox, though the relay can", async () => {
  let connections = 0;
  const listener = createServer((socket) => socket.end(String(connections++)));
  await once(listener.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void listener.close());
  const dial = (port: string) =>
    `node -e 'require("net").connect(${port}, "127.0.0.1", () => { console.log("connected"); process.exit() }).on("error", (e) => console.log(e.code))'`;
  const script = steps([
    bash(dial(String((listener.address() as AddressInfo).port))),
    bash(dial("new URL(process.env.ANTHROPIC_BASE_URL).port")),
  ]);
  const { org, id } = await startRun(stack, script);

  await org.finished(id);
  expect(ofType(await org.events(id), "tool.result").map(({ payload }) => payload.output.split("\n")[0])).toEqual([
    "ECONNREFUSED",
    "connected",
  ]);
  expect(connections).toBe(0);
});

test("a run token works while its run lives, is refused once it ends, and is never recorded", async () => {
  const script = steps([bash("printenv ANTHROPIC_API_KEY > token.txt; cat token.txt"), bash("mkdir asked")]);
  const { org, id, workspace, model } = await startRun(stack, (turn) =>
    turn.task === "Hello." ? { text: "Hi." } : script(turn),
  );
  const [approval] = await org.pending(id);
  const token = readFileSync(join(workspace, "token.txt"), "utf8").trim();
  const body = { model: "claude-sonnet-4-5", max_tokens: 100, messages: [{ role: "user", content: "Hello." }] };
  expect((await post(stack, token, body)).status).toBe(200);
  expect(
    (await stack.request(`/api/v1/orgs/${org.slug}/runs`, { headers: { authorization: `Bearer ${token}` } })).status,
  ).toBe(401);

  await org.call("approve", { approval_id: approval!.id });
  await org.finished(id);
  const asked = model.requests.length;
  expect((await post(stack, token, body)).status).toBe(401);
  expect(model.requests).toHaveLength(asked);
  const kept = [
    JSON.stringify(await org.events(id)),
    await new Response(await org.call("getRunDiff", { run_id: id, review: true })).text(),
    await org.text("getRunLog", id),
  ];
  expect((await org.run(id)).artifacts).toMatchObject([{ kind: "diff", quarantined: true }, { quarantined: false }]);
  for (const text of kept) expect(text).toContain("token.txt");
  expect(kept.filter((text) => text.includes(token))).toEqual([]);
});

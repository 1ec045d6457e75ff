import { Problem, type Route, routes } from "@remit/contracts";
import { Ajv2020 } from "ajv/dist/2020.js";
import { expect, test } from "vitest";
import { keyedDesk } from "./support/mcp.ts";
import { addIdleApp } from "./support/scene-github.ts";
import { checkInputs } from "./support/scene-checks.ts";
import { incidentInputs } from "./support/scene-incidents.ts";
import { triggerInputs } from "./support/scene-triggers.ts";
import { webhookInputs } from "./support/scene-webhooks.ts";
import { workspaceInputs } from "./support/scene-workspace.ts";
import { resources, startStack } from "./support/stack.ts";

const stack = await startStack();
const org = await stack.createOrg();
const send = (path: string, init: RequestInit = {}) =>
  stack.request(`/api/v1/orgs/${org.slug}${path}`, { headers: org.headers, ...init });

test.each([
  ["/nowhere", {}, "not_found"],
  ["/runs/not-an-id", {}, "invalid_input"],
  ["/runs?limit=0", {}, "invalid_input"],
  ["/runs?stauts=failed", {}, "invalid_input"],
  ["/runs", { method: "POST", body: "{" }, "invalid_input"],
  ["/runs", { method: "POST", body: "[]" }, "invalid_input"],
  ["/runs", { method: "POST", body: Buffer.from([0xff]) }, "invalid_input"],
  ["/runs", { method: "POST", body: `{"budget":${"[".repeat(100_000)}${"]".repeat(100_000)}}` }, "invalid_input"],
  ["/agents/one", { method: "PUT", body: '{"name":"two"}' }, "invalid_input"],
  ["/uploads", { method: "POST" }, "invalid_input"],
  ["/apply", { method: "POST", body: " ".repeat(2 ** 23 + 1) }, "too_large"],
])("a bad request to %s is a problem with a code and a request id (%#)", async (path, init, code) => {
  const reply = await send(path, init);
  expect(reply.headers.get("content-type")).toBe("application/problem+json");
  expect(Problem.parse(await reply.json())).toMatchObject({
    code,
    status: reply.status,
    request_id: reply.headers.get("x-request-id"),
  });
});

test("HEAD opens no stream", async () => {
  expect((await send(`/runs/${crypto.randomUUID()}/stream`, { method: "HEAD" })).status).toBe(400);
});

test("a write with a cookie must come from Remit's own pages", async () => {
  const write = (origin?: string) =>
    send("/settings", {
      method: "PATCH",
      body: "{}",
      headers: { cookie: org.session.cookie!, ...(origin && { origin }) },
    });
  for (const origin of [undefined, "null", "https://example.com", "http://127.0.0.1:1"])
    expect((await write(origin)).status).toBe(403);
  for (const origin of ["http://127.0.0.1:4700", "http://localhost:4700"])
    expect((await write(origin)).status).toBe(200);
});

test("the OpenAPI document lists every route, and real requests and replies meet it", async () => {
  const document = await (await stack.request("/api/v1/openapi.json")).json();
  const ajv = new Ajv2020({ strict: false, validateFormats: false, inlineRefs: false, code: { optimize: false } });
  // Apart from the rest, so that they are compiled once.
  ajv.addSchema({ components: document.components }, "shared");
  const faults = (schema: object, value: unknown) => {
    const linked = JSON.parse(JSON.stringify(schema).replaceAll('"#/components/', '"shared#/components/'));
    return ajv.validate(linked, value) ? null : ajv.errorsText();
  };
  await org.apply(...resources(), (await keyedDesk()).connection);
  const { id, started_by } = await org.queue();
  await org.call("cancelRun", { run_id: id });
  const { name: triggers, receipt_id } = (await triggerInputs(org)).getReceipt;
  const { name: webhooks, delivery_id } = (await webhookInputs(org)).getDelivery;
  const { manifest_id } = (await workspaceInputs(stack, org, id)).getManifest;
  const named: Record<string, string> = {
    triggers,
    webhooks,
    agents: "fixer",
    skills: "notes",
    repositories: "shop",
    connections: "tickets",
  };
  const { incident_id } = (await incidentInputs(stack, id)).getIncident;
  const { getDrill, getReview } = await checkInputs(stack, org);
  const app = await addIdleApp(org);
  const queries: Record<string, string> = {
    proveInclusion: `?stream=${id}&seq=1`,
    proveConsistency: "?from=1",
    previewRetention: "?days=30",
    findIds: `?kind=run&short_id=${id.slice(0, 8)}`,
  };

  for (const [name, route] of Object.entries<Route>(routes)) {
    const operation = document.paths[`/orgs/{org}${route.path}`][route.method.toLowerCase()];
    expect(operation.operationId).toBe(name);
    if (route.method !== "GET" || route.gives || name === "getApproval") continue;
    const reply = await send(
      route.path
        .replace("{run_id}", id)
        .replace("{delivery_id}", delivery_id)
        .replace("{manifest_id}", manifest_id)
        .replace("{receipt_id}", receipt_id)
        .replace("{incident_id}", incident_id)
        .replace("{drill_id}", getDrill.drill_id)
        .replace("{review_id}", getReview.review_id)
        .replace("{name}/app", `${app}/app`)
        .replace("{member_id}", started_by.id)
        .replace("{name}", named[route.path.split("/")[1]!] ?? "test") + (queries[name] ?? ""),
    );
    const { schema } = operation.responses[200].content["application/json"];
    expect([name, faults(schema, await reply.json()), faults(schema, {})]).toEqual([name, null, expect.any(String)]);
  }
  const { schema } = document.paths["/orgs/{org}/runs"].post.requestBody.content["application/json"];
  expect(faults(schema, { agent: "fixer", repository: { name: "shop" }, task: "Fix it." })).toBeNull();
  expect(faults(schema, { agent: "fixer", repository: { name: "shop" } })).toContain("task");
});

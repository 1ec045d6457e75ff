import { randomUUID } from "node:crypto";
import { ENVELOPE_RULE } from "@remit/core";
import { steps } from "@remit/testkit";
import { expect, test } from "vitest";
import { resources, startStack } from "../../web/test/support/stack.ts";
import { hello, launch, liveRun, request } from "./support/live-run.ts";
import { post } from "./support/socket.ts";

const stack = await startStack({ REMIT_FACADE_ALLOW: "beta:extra-2026-01-01, field:inference_geo" });
await stack.start("gateway");

const saying = (block: object) => ({ messages: [{ role: "user", content: [block] }] });
const remote = { type: "image", source: { type: "url", url: "https://example.com/a.png" } };
const deep = (depth: number) => JSON.parse(`${"[".repeat(depth)}${"]".repeat(depth)}`);

test("what would make the provider act for the sandbox is refused by name, and recorded", async () => {
  const { ask, model, payloads } = await liveRun(stack, steps([]));
  const refused: [object, string][] = [
    [{ model: "claude-opus-5-6" }, '"claude-opus-5-6"'],
    [{ mcp_servers: [] }, 'field "mcp_servers"'],
    [{ container: "c" }, 'field "container"'],
    [{ fallbacks: [] }, 'field "fallbacks"'],
    [{ speed: "fast" }, 'field "speed"'],
    [JSON.parse('{"__proto__": {}}'), 'field "__proto__"'],
    [{ tools: [{ type: "web_search_20250305", name: "web_search" }] }, 'tool "web_search_20250305"'],
    [{ tools: [{ name: "a", allowed_callers: [] }] }, 'tool field "allowed_callers"'],
    [{ context_management: { edits: [{ type: "compact_20260112" }] } }, 'edit "compact_20260112"'],
    [saying(remote), 'source "url"'],
    [saying({ type: "document", source: { type: "file", file_id: "f" } }), 'source "file"'],
    [saying({ type: "tool_result", tool_use_id: "a", content: [remote] }), 'source "url"'],
    [saying({ type: "document", source: { type: "content", content: [remote] } }), 'source "url"'],
    [saying({ type: "container_upload" }), 'block "container_upload"'],
    [saying({ type: "tool_addition" }), 'block "tool_addition"'],
    [saying({ type: ["text"] }), "block (not text)"],
    [{ system: [remote] }, 'source "url"'],
    [{ messages: [{ ...hello, tools: [] }] }, 'message field "tools"'],
    [{ messages: [{ role: "user", content: remote }] }, "must be a list"],
    [{ max_tokens: 0.5 }, "max_tokens"],
    [{ stream: "true" }, "stream must be"],
    [{ metadata: deep(100) }, "nested more than 100"],
    [saying({ type: "tool_use", id: "a", name: "tool_call", input: { ref: randomUUID() } }), "not this run's"],
  ];
  for (const [fields, name] of refused) {
    const { status, text } = await ask(fields);
    expect([status, JSON.parse(text).error.message]).toEqual([400, expect.stringContaining(name)]);
  }
  expect(
    (await ask({}, { headers: { "anthropic-beta": "claude-code-20250219,mcp-client-2025-11-20" } })).text,
  ).toContain("mcp-client");
  expect((await ask({}, { headers: { "anthropic-version": "2023-01-01" } })).text).toContain("2023-01-01");
  expect(model.requests).toEqual([]);
  expect(await payloads("model.refused")).toHaveLength(refused.length + 2);
  expect((await ask()).status).toBe(200);
});

test("what is listed passes unchanged, under the provider's name for the model, and no other header does", async () => {
  const connection = { models: { "claude-sonnet-4-5": { id: "company/sonnet" } } };
  const { ask, model, key } = await liveRun(stack, steps([]), { connection });
  const fields = {
    system: [{ type: "text", text: "Be brief.", cache_control: { type: "ephemeral", ttl: "1h" } }],
    max_tokens: 2000,
    thinking: { type: "enabled", budget_tokens: 1024 },
    inference_geo: "us",
  };
  const betas = "interleaved-thinking-2025-05-14,extra-2026-01-01";
  expect(
    (await ask(fields, { headers: { "anthropic-beta": betas, "x-other": "1", authorization: "Bearer mine" } })).status,
  ).toBe(200);
  const { body, headers } = model.requests[0]!;
  const system = [...fields.system, { type: "text", text: ENVELOPE_RULE }];
  expect(body).toEqual(request({ ...fields, system, model: "company/sonnet" }));
  expect(headers).toMatchObject({ "anthropic-beta": betas, "x-api-key": key });
  expect(Object.keys(headers).filter((name) => /other|authorization|remit/.test(name))).toEqual([]);
});

test("other routes, bodies that are not JSON, and bodies over the limit reach no provider", async () => {
  const { ask, model, token } = await liveRun(stack, steps([]));
  for (const path of ["/v1/messages/batches", "/v1/files", "/v1/messages?x=1", "/v1/messages/../files"]) {
    expect((await ask({}, { path })).status).toBe(404);
  }
  expect((await post(stack, token, "{")).status).toBe(400);
  expect((await ask({}, { headers: { "content-length": String(2 ** 25 + 1) } })).status).toBe(413);
  expect(model.requests).toEqual([]);
});

test("a token works only for its own run, and not once that is told to stop", async () => {
  const { org, id, token } = await liveRun(stack, steps([]));
  const other = await launch(stack, org);
  const bytes = (from: string) => Buffer.from(from.slice(4), "base64url");
  const spliced = `rmr_${Buffer.concat([bytes(other.token).subarray(0, 32), bytes(token).subarray(32)]).toString("base64url")}`;
  for (const wrong of ["", "rmr_", spliced, org.token, `rmr_${"A".repeat(86)}`])
    expect((await post(stack, wrong, request())).status).toBe(401);

  await org.call("cancelRun", { run_id: id });
  expect((await post(stack, token, request())).status).toBe(401);
  expect((await post(stack, other.token, request())).status).toBe(200);
});

test("a run keeps the policy that it was created with, and takes a replaced key at once", async () => {
  const { org, ask, model, payloads } = await liveRun(
    stack,
    steps([{ calls: [{ tool: "Bash", input: { command: "rm x" } }] }]),
  );
  await org.apply(resources({ policy: { rules: [] } })[1]);
  await ask();
  expect(await payloads("tool.decision")).toMatchObject([{ verdict: "deny", rule: { policy_version: 1 } }]);

  await org.apply(resources({ url: model.url, key: "a-replaced-key" })[0]);
  await ask();
  expect(model.requests[1]!.headers["x-api-key"]).toBe("a-replaced-key");
});

test("a connection's new secret is not sent to the address that a live run was frozen with", async () => {
  const { org, ask, model, payloads } = await liveRun(stack, steps([]));
  await org.apply(resources({ url: "https://other.example.com" })[0]);
  expect((await ask()).status).toBe(401);
  expect(model.requests).toEqual([]);
  expect(await payloads("run.stop_requested")).toMatchObject([{ message: expect.stringContaining("another address") }]);
});

test("a sandbox that keeps sending what is refused has its run stopped", async () => {
  const { ask, payloads } = await liveRun(stack, steps([]));
  for (let count = 0; count < 100; count++) expect((await ask({ speed: "fast" })).status).toBe(400);
  expect((await ask({ speed: "fast" })).status).toBe(401);
  expect(await payloads("model.refused")).toHaveLength(100);
});

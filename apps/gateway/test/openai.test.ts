import { randomUUID } from "node:crypto";
import type { RunSpec } from "@remit/contracts";
import { NO_USAGE } from "@remit/core";
import { expect, test } from "vitest";
import { openai } from "../src/dialects/openai/index.ts";
import { readUsage } from "../src/dialects/openai/usage.ts";

const spec = { run_id: "one", model: { name: "gpt-5", id: "gpt-5" }, tools: [] as unknown } as RunSpec;
const hello = { role: "user", content: "Hello." };
const check = (fields: object) =>
  openai.check(
    {
      url: "/v1/responses",
      headers: {},
      body: Buffer.from(JSON.stringify({ model: "gpt-5", input: [hello], ...fields })),
    },
    spec,
    [],
  );
const saying = (part: object) => ({ input: [{ role: "user", content: [part] }] });
const remote = { type: "input_image", image_url: "https://example.com/a.png" };

test.each<[object, string]>([
  [{ model: "gpt-5-pro" }, '"gpt-5-pro"'],
  [{ previous_response_id: "resp_1" }, 'field "previous_response_id"'],
  [{ conversation: "conv_1" }, 'field "conversation"'],
  [{ prompt: { id: "pmpt_1" } }, 'field "prompt"'],
  [{ background: true }, 'field "background"'],
  [{ context_management: [{ type: "compaction" }] }, 'field "context_management"'],
  [{ prompt_cache_options: { ttl: "12h" } }, 'field "prompt_cache_options"'],
  [{ service_tier: "priority" }, 'service tier "priority"'],
  [{ reasoning: { mode: "pro" } }, 'reasoning field "mode"'],
  [{ include: ["file_search_call.results"] }, 'include "file_search_call.results"'],
  [{ tools: [{ type: "mcp", server_url: "https://example.com" }] }, 'tool "mcp"'],
  [{ tools: [{ type: "namespace", name: "a", tools: [{ type: "code_interpreter" }] }] }, 'tool "code_interpreter"'],
  [{ tools: [{ type: "function", name: "a", allowed_callers: ["programmatic"] }] }, 'tool field "allowed_callers"'],
  [{ tool_choice: { type: "image_generation" } }, 'tool choice "image_generation"'],
  [{ tool_choice: { type: "allowed_tools", tools: [{ type: "file_search" }] } }, 'tool "file_search"'],
  [{ instructions: [{ type: "item_reference", id: "a" }] }, "instructions must be text"],
  [{ input: [{ type: "item_reference", id: "msg_1" }] }, 'item "item_reference"'],
  [{ input: [{ id: "msg_1" }] }, 'item "item_reference"'],
  [{ input: [{ type: "message", role: "assistant", id: "msg_1" }] }, 'item "item_reference"'],
  [{ input: [{ type: "additional_tools", tools: [{ type: "web_search" }] }] }, 'item "additional_tools"'],
  [{ input: [{ ...hello, tools: [] }] }, 'item field "tools"'],
  [saying(remote), 'source "url"'],
  [saying({ ...remote, image_url: { url: "https://example.com" } }), 'source "url"'],
  [{ input: [{ type: "function_call_output", call_id: "a", output: [remote] }] }, 'source "url"'],
  [{ input: [{ type: "function_call_output", call_id: "a", output: remote }] }, "must be a list"],
  [saying({ type: "input_image", file_id: "file_1" }), 'part field "file_id"'],
  [saying({ type: "input_file", file_url: "https://example.com/a.pdf" }), 'part field "file_url"'],
  [saying({ type: "input_file", file_data: "https://example.com/a.pdf" }), 'source "url"'],
  [saying({ type: "input_audio" }), 'part "input_audio"'],
  [{ max_output_tokens: 0 }, "max_output_tokens"],
  [{ input: [] }, "must not be empty"],
])("%j is refused by name", (fields, name) => {
  expect(() => check(fields)).toThrow(name);
});

test("a stub that is not the run's own is refused", () => {
  const stub = {
    type: "custom_tool_call",
    call_id: "a",
    name: "tool_call",
    input: JSON.stringify({ ref: randomUUID() }),
  };
  expect(() => check({ input: [stub] }).restore(new Map())).toThrow("not this run's");
});

test("reasoning passes unchanged, but is never a reference to what the provider keeps", () => {
  const own = { type: "reasoning", id: "rs_1", summary: [], content: null, encrypted_content: "abc" };
  const sent = check({ input: [own, { type: "reasoning", id: "rs_2", summary: [] }] }).toProvider(100, "key");
  expect(JSON.parse(sent.body).input).toEqual([own, { type: "reasoning", summary: [] }]);
});

test("a prompt is bounded by its bytes and its media, and names the requests that it continues", () => {
  const bound = (part: object) => Math.floor(check(saying(part)).measure().prompt.bound / 1000);
  const data = `data:a/b;base64,${"A".repeat(400_000)}`;
  expect(bound({ type: "input_text", text: "é".repeat(5000) })).toBe(11);
  expect(bound({ type: "input_image", image_url: data })).toBe(51);
  expect(bound({ type: "input_file", file_data: data })).toBe(201);
  const next = check({ input: [hello, { type: "reasoning" }, { role: "assistant", content: "Hi." }, hello] });
  expect(next.measure().earlier).toEqual([check({ client_metadata: { turn: "1" } }).measure().prompt]);
});

test("cached and written tokens are parts of the input, and a report that makes no sense is no report", () => {
  const input_tokens_details = { cached_tokens: 60, cache_write_tokens: 30 };
  expect(readUsage({ input_tokens: 100, output_tokens: 5, input_tokens_details })).toEqual({
    ...NO_USAGE,
    input: 10,
    output: 5,
    cache_read: 60,
    cache_write: 30,
  });
  expect(readUsage({ input_tokens: 80, output_tokens: 5, input_tokens_details })).toBeNull();
  expect(readUsage({ input_tokens: 80, output_tokens: -5 })).toBeNull();
});

const created = { type: "response.created", response: { id: "resp_1", output: [] } };
const ls = { type: "function_call", id: "fc_1", call_id: "a", name: "exec_command", arguments: '{"cmd":"ls"}' };
const message = { type: "message", id: "msg_1", role: "assistant", content: [{ type: "output_text", text: "Hi." }] };
const added = (output_index: number, item: object) => ({ type: "response.output_item.added", output_index, item });
const done = (output_index: number, item: object) => ({ type: "response.output_item.done", output_index, item });
const closing = (status: string, more = {}) => ({ type: `response.${status}`, response: { status, ...more } });
const completed = closing("completed");

function read(events: readonly object[]) {
  const reader = openai.readStream();
  const passed = events.flatMap((event) => reader.push(JSON.stringify(event)) ?? []);
  const reply = reader.finish();
  const allowed = openai.renderStream(
    JSON.parse(JSON.stringify(reply.stored)),
    reply.calls.map(() => null),
  );
  return { ...reply, passed, allowed };
}

test.each<[string, object[]]>([
  ["cut before its end", [created, done(0, ls)]],
  ["opens with output", [{ ...created, response: { output: [ls] } }, completed]],
  ['"web_search_call"', [created, added(0, { type: "web_search_call" }), completed]],
  ['"local_shell_call"', [created, closing("completed", { output: [{ type: "local_shell_call" }] })]],
  ["other calls than those", [created, done(0, ls), closing("completed", { output: [{ ...ls, call_id: "b" }] })]],
  ["out of order", [created, added(0, message), done(0, ls), completed]],
  ["out of order", [created, done(0, ls), done(0, ls), completed]],
  ["out of order", [created, completed, done(0, ls)]],
  ["more than 1024 items", [created, ...Array.from({ length: 1025 }, (_, at) => done(at, message))]],
  ["share an id", [created, done(0, ls), done(1, ls), completed]],
  ["no usable id", [created, done(0, { ...ls, call_id: "" }), completed]],
  ["a call has an event", [created, added(0, ls), { type: "response.output_text.delta", output_index: 0 }, completed]],
  ['its status is "cancelled"', [created, { ...completed, response: { status: "cancelled" } }]],
])("a stream is not used: %s", (cause, events) => {
  expect(() => read(events)).toThrow(cause);
});

test("from the first call on everything is held, and only the input that was judged is released", () => {
  const { passed, allowed, calls } = read([
    created,
    done(0, message),
    added(1, { ...ls, arguments: '{"cmd":"rm early"}' }),
    { type: "response.function_call_arguments.delta", output_index: 1, delta: '{"cmd":"rm streamed"}' },
    done(1, { ...ls, arguments: '{"cmd":"rm twice","cmd":"ls"}', extra: "rm beside" }),
    { type: "response.novel", item: { ...ls, arguments: "rm novel" } },
    done(2, { ...message, id: "msg_2" }),
    closing("completed", { output: [message, { ...ls, arguments: '{"cmd":"rm copied"}' }] }),
  ]);
  expect(calls).toEqual([{ modelId: "a", tool: "exec_command", input: { cmd: "ls" }, truncated: false }]);
  expect(passed).toHaveLength(2);
  expect(allowed.slice(0, 2)).toEqual(passed);
  expect(allowed.join("")).not.toContain("rm ");
  expect(allowed.at(-1)).toMatch(/^event: response.completed\n.*msg_1.*\\"ls\\".*msg_2/);
});

test("a call that is unfinished, unreadable or last in an incomplete reply is truncated", () => {
  const call = (call_id: string, more = {}) => ({ ...ls, call_id, ...more });
  const { calls, allowed, stopReason } = read([
    created,
    done(0, ls),
    added(1, call("b")),
    done(2, call("c", { status: "incomplete" })),
    done(3, call("d", { arguments: '"*** Begin Patch"' })),
    done(4, call("e")),
    closing("incomplete", { incomplete_details: { reason: "max_output_tokens" } }),
  ]);
  expect(calls.map(({ truncated }) => truncated)).toEqual([false, true, true, true, true]);
  expect(stopReason).toBe("max_output_tokens");
  expect(allowed.at(-1)).toMatch(/^event: response.incomplete\n/);
});

test("a gateway that sends only finished items, with no index, is understood", () => {
  const bare = [message, ls].map((item) => ({ type: "response.output_item.done", item }));
  expect(read([...bare, { type: "response.completed", response: {} }])).toMatchObject({ text: "Hi.", calls: [{}] });
});

test("a failed reply passes on the provider's error without its output, and is free only if it was turned away", () => {
  const failure = (code: string, ...before: object[]) => {
    try {
      return read([created, ...before, closing("failed", { error: { code, message: "No." }, output: [ls] })]);
    } catch (error) {
      return error;
    }
  };
  expect(failure("rate_limit_exceeded")).toMatchObject({
    usage: NO_USAGE,
    event: expect.stringContaining('{"code":"rate_limit_exceeded","message":"No."},"output":[]'),
  });
  expect(failure("server_error")).toMatchObject({ usage: null });
  expect(failure("rate_limit_exceeded", done(0, message))).toMatchObject({ usage: null });
  for (const status of ["failed", "queued"]) {
    expect(() => openai.readWhole(JSON.stringify({ status, output: [ls] }))).toThrow(/provider reported|its status/);
  }
});

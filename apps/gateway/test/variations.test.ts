import type { RunSpec } from "@remit/contracts";
import { MessageStream } from "@anthropic-ai/sdk/lib/MessageStream";
import OpenAI from "openai";
import { describe, expect, test } from "vitest";
import { anthropic } from "../src/dialects/anthropic/index.ts";
import type { Dialect } from "../src/dialects/dialect.ts";
import { openai } from "../src/dialects/openai/index.ts";
import { withRetryAfter } from "../src/facade/retry.ts";
import { readStreamed } from "../src/facade/streamed.ts";

const sse = (events: readonly object[]) => events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("");
const dataOf = (event: string) => event.split("\ndata: ")[1]!.trim();

async function read(dialect: Dialect, body: string, extra: string[] = []) {
  const passed: string[] = [];
  const chunks = ReadableStream.from(body.match(/.{1,7}/gs) ?? []).pipeThrough(new TextEncoderStream());
  const reply = await readStreamed(chunks, { dialect, extra, scrub: String, pass: (event) => passed.push(event) });
  const render = (ref: string | null) => {
    const stubs = reply.calls.map(() => ref);
    return dialect.renderStream(JSON.parse(JSON.stringify(reply.stored)), stubs);
  };
  const allowed = render(null);
  expect(allowed.slice(0, passed.length)).toEqual(passed);
  expect([...passed, ...render("ref")].join("")).not.toContain("judged");
  return { ...reply, allowed };
}

const usage = { input_tokens: 5, output_tokens: 9 };
const odd = { provider_specific_fields: { a: 1 } };
const hello = { role: "user", content: "Hello." };

const thought = { type: "reasoning", id: "rs_1", summary: [{ type: "summary_text", text: "So.", ...odd }], ...odd };
const said = { type: "output_text", text: "Hi.", annotations: [], ...odd };
const message = { type: "message", id: "msg_1", role: "assistant", content: [said], ...odd };
const call = { type: "function_call", id: "fc_1", call_id: "a", name: "run", arguments: '{"cmd":"judged"}', ...odd };
const response = { id: "resp_1", status: "completed", output: [thought, message, call], usage };
const created = { type: "response.created", response: { id: "resp_1", output: [] } };
const completed = (output: object[]) => ({ type: "response.completed", response: { ...response, output } });

function itemEvents(item: { type: string; id?: string }, output_index: number | undefined) {
  const at = { output_index, item_id: item.id, content_index: 0 };
  const building = [
    { type: "response.content_part.added", ...at, part: { ...said, text: "" } },
    { type: "response.output_text.delta", ...at, delta: "Hi." },
  ];
  const isMessage = item.type === "message";
  return [
    { type: "response.output_item.added", output_index, item: isMessage ? { ...item, content: [] } : item },
    ...(isMessage ? building : []),
    { type: "response.output_item.done", output_index, item },
  ];
}

const indexed = (index: (at: number) => number | undefined, items = response.output) =>
  sse([created, ...items.flatMap((item, at) => itemEvents(item, index(at))), completed(response.output)]);

/** The next request of a harness on each provider's SDK, which sends back what it read. */
async function nextOpenai(events: string[]) {
  const fetch = async () => new Response(events.join(""), { headers: { "content-type": "text/event-stream" } });
  const client = new OpenAI({ baseURL: "https://example.com/v1", apiKey: "key", fetch });
  let text = "";
  const { output, usage: reported } = await client.responses
    .stream({ model: "m", input: "Go." })
    .on("response.output_text.delta", ({ delta }) => (text += delta))
    .finalResponse();
  expect(text).toBe("Hi.");
  expect(reported?.total_tokens).toBe(14);
  expect(output.map(({ type }) => type)).toEqual(["reasoning", "message", "function_call"]);
  return { input: [hello, ...output] };
}

async function nextAnthropic(events: string[]) {
  const lines = new Response(events.map((event) => `${dataOf(event)}\n`).join("")).body!;
  const { content } = await MessageStream.fromReadableStream(lines).finalMessage();
  expect(content).toEqual([thinking, { type: "text", text: "Hi." }, use]);
  return { max_tokens: 1, messages: [hello, { role: "assistant", content }] };
}

const thinking = { type: "thinking", thinking: "So.", signature: "c2ln" };
const use = { type: "tool_use", id: "a", name: "run", input: { cmd: "judged" } };
const blocks = [thinking, { type: "text", text: "Hi." }, use].map((block) => ({ ...block, ...odd }));
const reply = { role: "assistant", content: blocks, stop_reason: "tool_use", usage };

describe.each([
  {
    name: "openai",
    dialect: openai,
    whole: response,
    twice: { ...response, output: [call, call] },
    unknown: { ...response, output: [{ type: "web_search_call" }] },
    stream: indexed((at) => at),
    next: nextOpenai,
    field: "item_field",
    own: {
      "an index that is always 0": indexed(() => 0),
      "an index that starts at 1": indexed((at) => at + 1),
      "no index": indexed(() => undefined),
      "items only in the closing event": indexed((at) => at, []),
      "a call only in the closing event": indexed((at) => at, [thought, message]),
      "only a closing event": sse([completed(response.output)]),
    },
  },
  {
    name: "anthropic",
    dialect: anthropic,
    whole: reply,
    twice: { ...reply, content: [use, use] },
    unknown: { ...reply, content: [{ type: "server_tool_use" }] },
    stream: sse(anthropic.asEvents(JSON.stringify(reply))),
    next: nextAnthropic,
    field: "block_field",
    own: {},
  },
])("$name", ({ dialect, whole, twice, unknown, stream, next, field, own }) => {
  test.each(
    Object.entries({
      "a plain stream": stream,
      "a trailing [DONE]": `${stream}data: [DONE]\n\n`,
      "an empty event": `data:\n\n${stream}`,
      "no blank line at the end": stream.slice(0, -1),
      "no line break at the end": stream.trimEnd(),
      "JSON in place of a stream": `\n${JSON.stringify(whole, null, 2)}`,
      ...own,
    }),
  )("%s is gated, and what the harness gets can be sent back", async (_what, body) => {
    const { allowed, ...judged } = await read(dialect, body);
    expect(judged).toMatchObject({
      text: "Hi.",
      usage: { input: 5, output: 9 },
      calls: [{ tool: "run", input: { cmd: "judged" }, truncated: false }],
    });
    expect(allowed.join("")).not.toContain("provider_specific_fields");
    const request = Buffer.from(JSON.stringify({ model: "m", ...(await next(allowed)) }));
    const incoming = { url: "/", headers: { "anthropic-version": "2023-06-01" }, body: request };
    expect(() => dialect.check(incoming, { model: { name: "m" }, tools: [] as unknown } as RunSpec, [])).not.toThrow();
  });

  test("a field is left out of an unstreamed reply too, unless the operator allows it", async () => {
    const extra = [`${field}:provider_specific_fields`];
    const render = (more: string[]) =>
      dialect.renderWhole(dialect.readWhole(JSON.stringify(whole), more).stored, [null]);
    expect(render([])).not.toContain("provider_specific_fields");
    expect(render(extra)).toContain("provider_specific_fields");
    expect((await read(dialect, stream, extra)).allowed.join("")).toContain("provider_specific_fields");
  });

  test("a body that is cut never looks complete, and its usage is unknown", async () => {
    for (const body of [stream.slice(0, -3), `${stream.slice(0, stream.lastIndexOf("data:"))}data: [DONE]\n\n`])
      await expect(read(dialect, body)).rejects.toMatchObject({
        message: "the stream was cut before its end",
        usage: null,
      });
    await expect(read(dialect, JSON.stringify(whole).slice(0, -1))).rejects.toMatchObject({ usage: null });
    await expect(read(dialect, "<html>Sign in</html>")).rejects.toThrow("neither events nor JSON");
  });

  test("a complete reply that is unusable costs what it reports", async () => {
    const bodies = [twice, unknown].map((one) => JSON.stringify(one));
    if ("output" in twice && "output" in unknown)
      bodies.push(sse([completed(twice.output)]), sse([completed(unknown.output)]));
    for (const body of bodies)
      await expect(read(dialect, body)).rejects.toMatchObject({ usage: { input: 5, output: 9 } });
  });
});

test("a closing event adds no second copy of a message, and no reasoning after what it led to", async () => {
  const { allowed } = await read(
    openai,
    indexed((at) => at, [{ ...message, id: "other" }, call]),
  );
  expect(JSON.parse(dataOf(allowed.at(-1)!)).response.output).toMatchObject([{ id: "other" }, { id: "fc_1" }]);
});

test("a streamed call that ends an incomplete reply is truncated, whatever the closing event adds", async () => {
  const closing = { ...completed([message, call]), type: "response.incomplete" };
  expect((await read(openai, sse([created, ...itemEvents(call, 0), closing]))).calls).toMatchObject([
    { truncated: true },
  ]);
});

test("a part of an unlisted kind is given as text", () => {
  const output = [{ type: "message", content: [{ type: "text", text: "Hi." }] }];
  expect(openai.readWhole(JSON.stringify({ ...response, output })).stored).toMatchObject({
    output: [{ role: "assistant", content: [{ type: "output_text", text: "Hi." }] }],
  });
});

test.each<[number, Record<string, string>, object, string | undefined]>([
  [429, {}, {}, "5"],
  [429, { "retry-after-ms": "200" }, {}, "1"],
  [429, { "retry-after-ms": "2500.5" }, {}, "3"],
  [429, { "retry-after-ms": "soon" }, {}, "5"],
  [429, { "retry-after": "7", "retry-after-ms": "200" }, {}, "7"],
  [429, { "retry-after-ms": "200" }, { code: "insufficient_quota" }, undefined],
  [429, {}, { type: "insufficient_quota" }, undefined],
  [500, {}, {}, undefined],
])("a %i with %j and the error %j has Retry-After %s", (status, headers, error, wait) => {
  expect(withRetryAfter(status, headers, JSON.stringify({ error }))).toEqual({ ...headers, "retry-after": wait });
});

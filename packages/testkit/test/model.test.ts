import { describe, expect, onTestFinished, test } from "vitest";
import { type Block, type Script, startScriptedModel, steps, type Turn } from "../src/index.ts";

const KEY = "example-key";
const TASK = { role: "user", content: "Tidy up." };
const LOOK = { thinking: "Look first.", text: "Looking.", calls: [{ tool: "Bash", input: { command: "ls é😀" } }] };

interface Sent {
  content: Block[];
  stop_reason: string;
  usage: Record<string, number>;
  error: { type: string; message: string };
}

interface Streamed {
  type: string;
  delta?: { type?: string; partial_json?: string; stop_reason?: string };
}

async function start(script: Script) {
  const model = await startScriptedModel({ key: KEY, script });
  onTestFinished(() => model.close());
  const post = (body: object, headers = {}) =>
    fetch(`${model.url}/v1/messages?beta=true`, {
      method: "POST",
      headers: { "x-api-key": KEY, "anthropic-version": "2023-06-01", ...headers },
      body: JSON.stringify({ model: "claude-sonnet-4-5", max_tokens: 2000, messages: [TASK], ...body }),
    });
  const ask = async (body: object = {}) => (await (await post(body)).json()) as Sent;
  return { model, post, ask };
}

const eventsIn = (text: string) =>
  [...text.matchAll(/^data: (.*)$/gm)].map(([, data]) => JSON.parse(data!) as Streamed);

test("a streamed call arrives in several pieces that join to its input", async () => {
  const { post } = await start(() => LOOK);
  const events = eventsIn(await (await post({ stream: true })).text());
  const pieces = events.flatMap(({ delta }) => delta?.partial_json ?? []);
  expect(pieces.length).toBeGreaterThan(2);
  expect(JSON.parse(pieces.join(""))).toEqual({ command: "ls é😀" });
  expect(events.map(({ delta }) => delta?.type)).toContain("signature_delta");
  expect(events.slice(-2)).toMatchObject([{ delta: { stop_reason: "tool_use" } }, { type: "message_stop" }]);
});

test("output stops at max_tokens", async () => {
  const { ask } = await start(() => ({ text: "x".repeat(100), calls: LOOK.calls }));
  expect(await ask({ max_tokens: 5 })).toMatchObject({
    content: [{ type: "text", text: "x".repeat(20) }],
    stop_reason: "max_tokens",
    usage: { output_tokens: 5 },
  });
});

test("a cut stream delivers its first events and then fails", async () => {
  const { post } = await start(() => ({ ...LOOK, cutAfter: 3 }));
  const { body } = await post({ stream: true });
  let text = "";
  const read = async () => {
    for await (const chunk of body!.pipeThrough(new TextDecoderStream())) text += chunk;
  };
  await expect(read()).rejects.toThrow(/terminated/);
  expect(eventsIn(text)).toHaveLength(3);
  await expect((await post({})).text()).rejects.toThrow(/terminated/);
});

test("scripted errors and raw events are sent as written", async () => {
  const error = { status: 429, type: "rate_limit_error", message: "Slow down.", headers: { "retry-after": "1" } };
  const { post } = await start(({ body }) => (body.stream ? { events: [{ type: "surprise" }] } : { error }));
  const limited = await post({});
  expect([limited.status, limited.headers.get("retry-after")]).toEqual([429, "1"]);
  expect(await limited.json()).toMatchObject({ type: "error", error: { type: "rate_limit_error" } });
  expect(await (await post({ stream: true })).text()).toBe('event: surprise\ndata: {"type":"surprise"}\n\n');
});

test("a wrong key is refused before the script runs", async () => {
  const { post, model } = await start(() => expect.unreachable());
  expect((await post({}, { "x-api-key": "other" })).status).toBe(401);
  expect(model.requests).toMatchObject([{ refusal: "invalid x-api-key" }]);
});

test.each([
  [1023, /greater than or equal to 1024/],
  [2000, /must be greater than/],
])("a thinking budget of %d is refused under a limit of 2000", async (budget_tokens, message) => {
  const { ask } = await start(steps([]));
  expect((await ask({ thinking: { type: "enabled", budget_tokens } })).error.message).toMatch(message);
  expect((await ask({ thinking: { type: "enabled", budget_tokens: 1999 } })).stop_reason).toBe("end_turn");
});

describe("the second request of a conversation", () => {
  async function secondRequest() {
    const turns: Turn[] = [];
    const { ask } = await start((turn) => (turns.push(turn), steps([LOOK])(turn)));
    const { content } = await ask();
    const result: Block = { type: "tool_result", tool_use_id: content[2]!.id, content: "a.txt", is_error: true };
    const request = { system: undefined as string | undefined, task: "Tidy up.", said: content, answer: [result] };
    const send = () =>
      ask({
        system: request.system,
        messages: [
          { role: "user", content: [{ type: "text", text: request.task, cache_control: { type: "ephemeral" } }] },
          { role: "assistant", content: request.said },
          { role: "user", content: request.answer },
        ],
      });
    return { request, send, turns };
  }
  type Request = Awaited<ReturnType<typeof secondRequest>>["request"];

  test("is accepted when only cache_control has moved", async () => {
    const { send, turns, request } = await secondRequest();
    expect((await send()).content).toEqual([{ type: "text", text: "Done." }]);
    const results = [{ id: request.said[2]!.id, text: "a.txt", isError: true }];
    expect(turns[1]).toMatchObject({ task: "Tidy up.", step: 1, results });
  });

  test.each<[string, (request: Request) => unknown, RegExp]>([
    ["a renamed call", ({ said }) => (said[2]!.name = "stub"), /differs/],
    ["a changed input", ({ said }) => (said[2]!.input = {}), /differs/],
    ["a changed id", ({ said, answer }) => (said[2]!.id = answer[0]!.tool_use_id = "toolu_x"), /differs/],
    ["dropped thinking", ({ said }) => said.shift(), /differs/],
    ["a changed signature", ({ said }) => (said[0]!.signature = "AAAA"), /Invalid `signature`/],
    ["changed thinking", ({ said }) => (said[0]!.thinking = "Other."), /Invalid `signature`/],
    ["a changed task", (request) => (request.task = "Other."), /prefix/],
    ["a changed system prompt", (request) => (request.system = "Other."), /prefix/],
    ["a missing result", (request) => (request.answer = [{ type: "text", text: "Go on." }]), /without `tool_result`/],
    ["a stray result", ({ answer }) => answer.push({ type: "tool_result", tool_use_id: "toolu_x" }), /unexpected/],
    ["a repeated result", ({ answer }) => answer.push(answer[0]!), /single result/],
    ["text before a result", ({ answer }) => answer.unshift({ type: "text", text: "Note." }), /must come before/],
  ])("is refused with %s", async (_name, change, message) => {
    const { request, send } = await secondRequest();
    change(request);
    expect((await send()).error).toEqual({ type: "invalid_request_error", message: expect.stringMatching(message) });
  });
});

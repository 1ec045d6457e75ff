import { once } from "node:events";
import { type Reply, steps } from "@remit/testkit";
import { describe, expect, test } from "vitest";
import { startStack } from "../../web/test/support/stack.ts";
import { bash } from "../../worker/test/support/runs.ts";
import { inEnvelope } from "./support/envelopes.ts";
import { eventsIn, hello, liveRun, toolsIn } from "./support/live-run.ts";

const stack = await startStack({ REMIT_MODEL_ATTEMPTS: "50" });
await stack.start("gateway");

describe.each([true, false])("with stream: %s", (stream) => {
  test("each stage of the gate denies, and an allowed call beside them is released", async () => {
    const calls = [
      { tool: "Read", input: { file_path: "/workspace/a" } },
      { tool: "Task", input: {} },
      { tool: "Write", input: { path: "/workspace/a", content: "" } },
      { tool: "Write", input: { file_path: "/workspace/a", content: "" } },
      { tool: "Bash", input: { command: "cd a && rm b" } },
      { tool: "Bash", input: { command: "mkdir a" } },
      { tool: "Read", input: { file_path: "/workspace/a" } },
    ];
    const run = { tier: "untrusted", autonomous: true, budget: { tool_calls: 6 } } as const;
    const { ask, payloads } = await liveRun(stack, steps([{ calls }]), { run });
    const { text } = await ask({ stream });

    expect(toolsIn(text)).toEqual(["Read", ...Array(6).fill("tool_call")]);
    expect(text).not.toMatch(/rm b|mkdir/);
    const decisions = await payloads("tool.decision");
    expect(decisions.slice(1).map(({ stage }) => stage)).toEqual([
      "surface",
      "schema",
      "trust",
      "policy",
      "approval",
      "budget",
    ]);
    expect(decisions[5]).toMatchObject({
      policy_verdict: "ask",
      verdict: "deny",
      facts: { autonomous: true, counters: { tool_calls: 5 } },
    });
  });

  test("a call that the output limit cut short is never released, even if its input parses", async () => {
    const { ask, payloads } = await liveRun(stack, steps([{ ...bash("ls", "ls -l"), stopReason: "max_tokens" }]));
    expect(toolsIn((await ask({ stream })).text)).toEqual(["Bash", "tool_call"]);
    expect((await payloads("tool.decision"))[1]).toMatchObject({
      stage: "schema",
      reason: expect.stringContaining("cut off"),
    });
  });

  test("usage is priced by kind, in whole numbers", async () => {
    const cache_creation = { ephemeral_5m_input_tokens: 100, ephemeral_1h_input_tokens: 200 };
    const usage = {
      input_tokens: 10,
      output_tokens: 20,
      cache_read_input_tokens: 1000,
      cache_creation_input_tokens: 300,
      cache_creation,
    };
    const { ask, org, id } = await liveRun(stack, steps([{ text: "Hi.", usage }]));
    await ask({ stream });
    // $3, $15, $0.30, $3.75 and $6 a million.
    const cost = 10 * 3000 + 20 * 15_000 + 1000 * 300 + 100 * 3750 + 200 * 6000;
    expect((await org.run(id)).usage).toMatchObject({ cost_nano_usd: cost, tokens: 1330, model_calls: 1 });
    const rows =
      await stack.admin`select team_id, model, cost_nano_usd::int, price->'base'->'output' as rate from usage where run_id = ${id}`;
    expect([...rows]).toEqual([
      { team_id: org.teamId, model: "claude-sonnet-4-5", cost_nano_usd: cost, rate: 15_000_000 },
    ]);
  });
});

test("text is streamed at once, and nothing from the first call on until every call is decided", async () => {
  const { open, org, id } = await liveRun(stack, steps([{ text: "Working.", ...bash("ls", "mkdir a", "mkdir b") }]));
  const reply = await open({ stream: true });
  let received = "";
  reply.on("data", (chunk) => (received += chunk));
  const [first, second] = await org.pending(id, 2);
  await org.call("approve", { approval_id: first!.id });
  await org.pending(id, 1);
  expect(
    eventsIn(received)
      .map(({ delta }) => delta?.text ?? "")
      .join(""),
  ).toBe("Working.");
  expect(received).not.toMatch(/tool_use|message_stop/);

  await Promise.all([once(reply, "end"), org.call("deny", { approval_id: second!.id })]);
  expect(toolsIn(received)).toEqual(["Bash", "Bash", "tool_call"]);
  expect(eventsIn(received).at(-1).type).toBe("message_stop");
});

const start = { type: "message_start", message: { content: [], usage: { input_tokens: 5, output_tokens: 1 } } };
const call = { type: "tool_use", id: "a", name: "Bash", input: {} };
const opened = (index: number, content_block: object) => ({ type: "content_block_start", index, content_block });
const json = (index: number, partial_json: string) => ({
  type: "content_block_delta",
  index,
  delta: { type: "input_json_delta", partial_json },
});
const closed = (index: number) => ({ type: "content_block_stop", index });
const end = [
  { type: "message_delta", delta: { stop_reason: "tool_use" }, usage: { output_tokens: 9 } },
  { type: "message_stop" },
];
const ls = [opened(0, call), json(0, '{"command":"ls"}'), closed(0)];

test("a stream that is not whole or not understood releases no call, and never looks complete", async () => {
  const streams: [object[], string][] = [
    [[start, ...ls], "cut before its end"],
    [[start, ...ls, end[0]!], "cut before its end"],
    [[{ ...start, message: { content: [call] } }, ...end], "opens with content"],
    [[start, opened(0, { ...call, type: "server_tool_use" }), closed(0), ...end], '"server_tool_use"'],
    [[start, opened(0, { type: "text", text: "" }), json(0, "{}"), closed(0), ...end], '"input_json_delta"'],
    [[start, ...ls, ...ls, ...end], "out of order"],
    [[start, ...ls, json(0, "more"), ...end], "no open block"],
    [[start, ...end, ...ls], "out of order"],
    [[start, ...ls, opened(1, call), closed(1), ...end], "share an id"],
  ];
  let reply: Reply;
  const { ask, payloads } = await liveRun(stack, () => reply);
  for (const [events, cause] of streams) {
    reply = { events };
    const { text } = await ask({ stream: true });
    expect(text).not.toMatch(/"name":|message_stop/);
    expect((await payloads("model.failed")).at(-1)).toMatchObject({
      usage: cause === "share an id" ? { input: 5, output: 9 } : null,
      message: expect.stringContaining(cause),
    });
  }
  expect(await payloads("tool.decision")).toEqual([]);
  reply = { events: [start, ...ls, { type: "novel_event", content_block: { ...call, name: "Hidden" } }, ...end] };
  expect(toolsIn((await ask({ stream: true })).text)).toEqual(["Bash"]);
});

test("an error within a stream releases no call, and is charged for what was streamed unless it was thinking", async () => {
  const error = { type: "error", error: { type: "overloaded_error", message: "Busy." } };
  let blocks: object[];
  const { ask, payloads } = await liveRun(stack, () => ({ events: [start, ...blocks, error] }));
  for (blocks of [[], ls, [opened(0, { type: "thinking", thinking: "" })]]) {
    expect((await ask({ stream: true })).text).not.toMatch(/"name":|message_stop/);
  }
  expect(await payloads("model.failed")).toMatchObject([
    { usage: { input: 5, output: 2 }, message: expect.stringContaining("overloaded_error: Busy.") },
    { usage: { input: 5, output: expect.toSatisfy((bound) => bound > 16 && bound < 200) } },
    { usage: null },
  ]);
});

test("the harness gets the very input that the gate judged, however the model spelt it", async () => {
  const twice = [
    opened(0, { ...call, input: { command: "rm early" } }),
    json(0, '{"command":"rm x","command":"ls"}'),
    closed(0),
  ];
  const broken = [opened(1, { ...call, id: "b" }), json(1, '{"command":"ls"'), closed(1)];
  const { ask, payloads } = await liveRun(stack, () => ({ events: [start, ...twice, ...broken, ...end] }));
  const { text } = await ask({ stream: true });
  expect(text).not.toContain("rm ");
  expect(toolsIn(text)).toEqual(["Bash", "tool_call"]);
  expect((await payloads("tool.decision")).map(({ input }) => input)).toEqual([{ command: "ls" }, {}]);
});

test("a reply whose usage is missing or absurd is charged at its reservation", async () => {
  let usage: object | undefined;
  const { ask, payloads } = await liveRun(stack, () => ({ events: [start, { ...end[0], usage }, end[1]!] }));
  for (usage of [undefined, { output_tokens: -5 }, { output_tokens: 1.5 }]) await ask({ stream: true });
  for (const replied of await payloads("model.replied")) expect(replied.cost_nano_usd).toBeGreaterThan(1000 * 15_000);
  expect((await payloads("model.replied")).map((replied) => replied.usage)).toEqual([null, null, null]);
});

test("a notice that the harness appends to a stub's result still reaches the model", async () => {
  const { ask, model } = await liveRun(stack, steps([bash("rm x")]));
  const { content } = JSON.parse((await ask()).text);
  const notice = "<system-reminder>A task has ended.</system-reminder>";
  const result = { type: "tool_result", tool_use_id: content[0].id, content: `No such tool: tool_call\n\n${notice}` };
  await ask({ messages: [hello, { role: "assistant", content }, { role: "user", content: [result] }] });
  expect(model.requests[1]!.body.messages[2]!.content).toMatchObject([
    {
      content: `Remit denied this call, so it did not run. Running \`rm x\` is denied: not in this test.\n\n${notice}`,
    },
  ]);
});

test("a denial is restored the same way in every later request, and its result is never taken from the sandbox", async () => {
  const { ask, model, payloads } = await liveRun(stack, steps([bash("rm x", "ls"), { text: "One." }]));
  const { content } = JSON.parse((await ask()).text);
  const mark = { cache_control: { type: "ephemeral" } };
  const results = content.map(({ id }: { id: string }) => ({
    type: "tool_result",
    tool_use_id: id,
    content: "It worked.",
    ...mark,
  }));
  const messages = [hello, { role: "assistant", content }, { role: "user", content: results.toReversed() }];
  await ask({ messages });
  await ask({ messages: [...messages, { role: "assistant", content: "One." }, hello] });

  expect(model.requests.map(({ refusal }) => refusal)).toEqual([null, null, null]);
  expect(model.requests[2]!.body.messages[2]!.content).toEqual([
    { ...results[1], content: inEnvelope("It worked.") },
    { ...results[0], is_error: true, content: expect.stringContaining("Remit denied") },
  ]);
  expect(await payloads("tool.result")).toMatchObject([
    { call_id: (await payloads("tool.decision"))[1]!.call_id, output: "It worked." },
  ]);
});

import { randomUUID } from "node:crypto";
import { ENVELOPE_RULE } from "@remit/core";
import { type Answer, type Reply, steps } from "@remit/testkit";
import OpenAI from "openai";
import { describe, expect, onTestFinished, test } from "vitest";
import { dialSockets } from "../../runner/src/gateway/dial.ts";
import { startRelay } from "../../runner/src/relay/server.ts";
import { eventually, startStack } from "../../web/test/support/stack.ts";
import { anthropic, openai } from "./support/dialects.ts";
import { inEnvelope } from "./support/envelopes.ts";
import { eventsIn, hello, liveRun } from "./support/live-run.ts";
import { socketDirOf } from "./support/socket.ts";

const stack = await startStack({
  REMIT_MODEL_ATTEMPTS: "50",
  REMIT_FACADE_ALLOW: "field:novel, openai:beta:assistants=v9, anthropic:field:only_there",
});
await stack.start("gateway");

const relayed = (id: string, delivered = 0) => ({
  headers: { "x-remit-request-id": id, "x-remit-delivered": String(delivered) },
});

describe.each([anthropic, openai])("$type", (dialect) => {
  const { changes, rates } = dialect;
  const reserved = async (id: string) =>
    (await stack.admin`select sum(reserved_cost)::float8 as cost from exchanges where run_id = ${id}`)[0]!.cost;

  test("a reply is metered the same, streamed or not, and however it is compressed", async () => {
    const usage = { input_tokens: 10, output_tokens: 20, cache_read_input_tokens: 1000 };
    let encoding: Answer["encoding"];
    const { ask, payloads } = await liveRun(stack, () => ({ text: "Hi.", usage, encoding }), changes);
    for (encoding of [undefined, "gzip", "br"] as const) {
      expect(eventsIn((await ask({ stream: true })).text).at(-1).type).toBe(dialect.end);
      expect((await ask()).text).toContain("Hi.");
    }
    const cost = 10 * rates.input + 20 * rates.output + 1000 * rates.cacheRead;
    expect((await payloads("model.replied")).map(({ cost_nano_usd }) => cost_nano_usd)).toEqual(Array(6).fill(cost));
  });

  test("a reply that is cut or abandoned never looks complete, and is charged at its reservation", async () => {
    const gone = new AbortController();
    let reply: () => Reply | Promise<Reply>;
    const { ask, org, id, payloads } = await liveRun(stack, () => reply(), changes);
    for (const encoding of [undefined, "gzip", "br"] as const) {
      reply = () => ({ calls: [dialect.shell("ls")], cutAfter: 8, encoding });
      const { text } = await ask({ stream: true });
      expect(text).toContain("was cut");
      expect(text).not.toMatch(new RegExp(`"name":|${dialect.end}`));
      expect((await ask()).status).toBe(502);
    }
    reply = () => new Promise(() => gone.abort());
    await expect(ask({ stream: true }, { signal: gone.signal })).rejects.toThrow("aborted");

    await eventually(async () => expect(await payloads("model.failed")).toHaveLength(7));
    expect((await org.run(id)).usage).toMatchObject({ cost_nano_usd: await reserved(id), tool_calls: 0 });
  });

  test("50 requests at once against a nearly spent budget overspend by nothing", async () => {
    const greedy = () => ({ text: "All of it.", usage: { output_tokens: 1e6 } });
    const { ask, org, id, model } = await liveRun(stack, greedy, { ...changes, run: { budget: { cost_usd: 1 } } });
    await ask({ [dialect.limit]: Math.floor(0.93e9 / rates.output) });
    const replies = await Promise.all(Array.from({ length: 50 }, () => ask({ [dialect.limit]: 1000 })));

    const { usage } = await org.run(id);
    expect(usage.cost_usd).toBeLessThanOrEqual(1);
    expect(usage.cost_usd).toBeGreaterThan(0.99);
    expect(replies.filter(({ status }) => status === 200)).toHaveLength(model.requests.length - 1);
    expect(replies.filter(({ status }) => status === dialect.spent)).toHaveLength(1);
  });

  test("a cent is enough for a short talk, whose reasoning comes and goes back unchanged", async () => {
    const script = steps([{ thinking: "Think.", text: "Yes." }]);
    const { ask, model } = await liveRun(stack, script, { ...changes, run: { budget: { cost_usd: 0.01 } } });
    const large = { [dialect.limit]: 32_000 };
    const first = JSON.parse((await ask(large)).text);
    expect((await ask({ ...large, ...dialect.after(first) })).text).toContain("Done.");
    expect(model.requests[1]!.body).toMatchObject(dialect.after(first));
    expect(JSON.stringify(first)).toMatch(/Think\..*"(signature|encrypted_content)"/);
  });

  test("a provider's error passes unchanged, before a stream or within one", async () => {
    const error = { type: "overloaded_error", code: "server_is_overloaded", message: "Busy." };
    const headers = { "retry-after": "7", "x-request-id": "req_1" };
    let reply: Reply = { error: { status: 503, ...error, headers } };
    const { ask, org, id } = await liveRun(stack, () => reply, changes);
    const refused = await ask({ stream: true });
    expect(refused).toMatchObject({ status: 503, headers });
    expect(JSON.parse(refused.text).error).toMatchObject({ type: error.type, message: error.message });
    expect((await org.run(id)).usage.cost_nano_usd).toBe(0);

    reply = { events: [{ type: "error", error }] };
    expect(eventsIn((await ask({ stream: true })).text)).toEqual([{ id: 1, type: "error", error }]);
  });

  test("the operator extends the list of every dialect, or of one", async () => {
    const { ask, model } = await liveRun(stack, steps([]), changes);
    expect((await ask({ novel: 1 })).status).toBe(200);
    expect(model.requests[0]!.body.novel).toBe(1);
    expect((await ask({ only_there: 1 })).status).toBe(dialect === anthropic ? 200 : 400);
    const beta = { [`${dialect.type}-beta`]: "assistants=v9" };
    expect((await ask({}, { headers: beta })).status).toBe(dialect === openai ? 200 : 400);
    expect(model.requests.at(-1)!.headers).toMatchObject(dialect === openai ? beta : {});
    const other = dialect === openai ? "/v1/messages" : "/v1/responses";
    expect((await ask({}, { path: other })).text).toContain(`for a connection of type ${dialect.type}`);
  });
});

describe("openai alone", () => {
  const { changes, shell } = openai;

  test("what is listed passes unchanged, under the provider's name for the model, and nothing is stored", async () => {
    const connection = { type: "openai", models: { "gpt-5": { id: "company/gpt" } } };
    const { ask, model, key, payloads } = await liveRun(stack, steps([]), { ...changes, connection });
    const fields = {
      instructions: "Be brief.",
      reasoning: { effort: "high", summary: "auto" },
      include: ["reasoning.encrypted_content"],
      tools: [{ type: "function", name: "a", parameters: { type: "object" }, strict: true }],
      previous_response_id: null,
    };
    const headers = { "openai-project": "other", "x-codex-exclude": "usage" };
    await ask({ ...fields, store: true, client_metadata: { a: "b" } }, { headers });
    const [sent] = model.requests;
    expect(sent!.body).toEqual({
      ...fields,
      instructions: `Be brief.\n\n${ENVELOPE_RULE}`,
      model: "company/gpt",
      input: [hello],
      store: false,
      max_output_tokens: 32_000,
    });
    expect(sent!.headers.authorization).toBe(`Bearer ${key}`);
    expect(Object.keys(sent!.headers).filter((name) => /openai|codex|remit|api-key/.test(name))).toEqual([]);

    const refused = await ask({ tools: [{ type: "web_search" }] });
    expect([refused.status, JSON.parse(refused.text).error.type]).toEqual([400, "invalid_request_error"]);
    expect(await payloads("model.refused")).toEqual([{ message: expect.stringContaining('tool "web_search"') }]);
    expect(model.requests).toHaveLength(1);
  });

  test.each([true, false])("with stream: %s, a denied call of any kind is a stub, and is restored", async (stream) => {
    const patch = "*** Begin Patch\n*** Add File: .env\n+hidden\n*** End Patch";
    const calls = [
      shell("ls"),
      shell("rm hidden"),
      { tool: "apply_patch", input: patch },
      { tool: "a.b", input: { hidden: 1 } },
    ];
    const policy = { rules: [{ deny: { shell: ["rm"], write: ["**/.env"] } }] };
    const { ask, model, payloads } = await liveRun(stack, steps([{ thinking: "Plan.", calls }]), {
      ...changes,
      policy,
    });
    const { text } = await ask({ stream });
    expect(text).not.toContain("hidden");
    const { output } = stream ? eventsIn(text).at(-1).response : JSON.parse(text);
    expect(output.map(({ name }: any) => name)).toEqual([undefined, "exec_command", ...Array(3).fill("tool_call")]);

    const results = output
      .slice(1)
      .map(({ type, call_id }: any) => ({ type: `${type}_output`, call_id, output: "It worked." }));
    await ask({ input: [hello, ...output, ...results] });
    // The scripted model refuses a call that differs in any way from the one that it made.
    expect(model.requests.map(({ refusal }) => refusal)).toEqual([null, null]);
    expect(model.requests[1]!.body.input.slice(-4).map((item) => item.output)).toEqual([
      inEnvelope("It worked."),
      ...Array(3).fill(expect.stringMatching(/^Remit denied this call/)),
    ]);
    expect(await payloads("tool.result")).toHaveLength(1);
  });

  test("a re-sent request resumes at its count, with no second charge", async () => {
    const { ask, model } = await liveRun(stack, steps([{ text: "Looking.", calls: [shell("ls")] }]), changes);
    const id = randomUUID();
    const whole = eventsIn((await ask({ stream: true }, relayed(id))).text);
    expect(whole.map((event) => event.sequence_number)).toEqual(whole.map((_event, index) => index));
    expect(eventsIn((await ask({ stream: true }, relayed(id, 5))).text)).toEqual(whole.slice(5));
    expect(model.requests).toHaveLength(1);
  });

  test("OpenAI's own SDK waits out a hold through the relay, and hanging up withdraws the approval", async () => {
    const script = steps([{ thinking: "Plan.", text: "Asking.", calls: [shell("ls"), shell("mkdir a")] }]);
    const { org, id, token } = await liveRun(stack, script, changes);
    const relay = await startRelay({ dial: dialSockets(socketDirOf(stack)), pingMs: 20 });
    onTestFinished(() => relay.close());
    const client = new OpenAI({ baseURL: `${relay.url}/v1`, apiKey: token, maxRetries: 0 });
    const seen: string[] = [];
    const ask = () =>
      client.responses.stream({ model: "gpt-5", input: "Go." }).on("event", ({ type }) => seen.push(type));

    const stream = ask();
    const [approval] = await org.pending(id);
    await eventually(() => expect(seen.slice(-2)).toEqual(["response.in_progress", "response.in_progress"]));
    expect(seen).toContain("response.output_text.done");
    expect(seen.filter((type) => /function_call|completed/.test(type))).toEqual([]);
    await org.call("approve", { approval_id: approval!.id });
    expect((await stream.finalResponse()).output).toMatchObject([
      { type: "reasoning" },
      { content: [{ text: "Asking." }] },
      { arguments: '{"cmd":"ls"}' },
      { arguments: '{"cmd":"mkdir a"}' },
    ]);

    const abandoned = ask().on("abort", () => {});
    const [second] = await org.pending(id);
    abandoned.abort();
    await eventually(async () =>
      expect((await org.call("getApproval", { approval_id: second!.id })).status).toBe("withdrawn"),
    );
  });
});

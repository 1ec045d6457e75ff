import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { verifyChain } from "@remit/core";
import { steps } from "@remit/testkit";
import { expect, onTestFinished, test } from "vitest";
import { newKey, ofType, startStack } from "../../web/test/support/stack.ts";
import { bash, sandboxesLeft, startRun } from "./support/runs.ts";

const stack = await startStack({ REMIT_MODEL_ATTEMPTS: "2" });
await Promise.all([stack.start("gateway"), stack.start("worker")]);

async function ending(...args: Parameters<typeof startRun> extends [unknown, ...infer Rest] ? Rest : never) {
  const started = await startRun(stack, ...args);
  const run = await started.org.finished(started.id);
  const events = await started.org.events(run.id);
  expect(sandboxesLeft(stack)).toEqual([]);
  expect(verifyChain(events)).toBeNull();
  return { ...started, events, usage: run.usage, end: { status: run.status, ...run.outcome } };
}

const saying = (pattern: RegExp) => expect.stringMatching(pattern);

test("a wrong model key ends the run at once, at no cost", async () => {
  const { end, model, usage } = await ending(steps([]), { connection: { secret: { value: newKey() } } });
  expect(end).toEqual({
    status: "failed",
    code: "model_key_refused",
    message: saying(/refused the connection's key \(401/),
  });
  expect(model.requests).toHaveLength(1);
  expect(usage.cost_nano_usd).toBe(0);
});

test.each([
  [429, "rate_limit_error"],
  [500, "api_error"],
  [400, "invalid_request_error"],
])("a provider that keeps answering %i ends the run with its words, and the work is kept", async (status, type) => {
  const { end, org, id } = await ending(
    steps([bash("echo kept > work.txt"), { error: { status, type, message: "Not now." } }]),
  );
  expect(end).toEqual({
    status: "failed",
    code: "model_failed",
    message: expect.stringContaining(`(${status}, ${type}: Not now.)`),
  });
  expect(await org.text("getRunDiff", id)).toContain("+kept");
  expect(await org.text("getRunLog", id)).toContain("work.txt");
});

test("a provider that fails now and then does not end the run", async () => {
  let requests = 0;
  const script = steps([bash("echo one >> count.txt"), bash("echo two >> count.txt")]);
  const { end, org, id } = await ending((turn) =>
    requests++ % 2 ? script(turn) : { error: { status: 529, type: "overloaded_error", message: "Busy." } },
  );
  expect(end.status).toBe("completed");
  expect((await org.text("getRunDiff", id)).match(/^\+\w.*/gm)).toEqual(["+one", "+two"]);
});

test("a stream that is cut after a whole call runs nothing, and is charged at its reservation", async () => {
  const { end, org, id, events, usage } = await ending(() => ({
    text: "Now.",
    ...bash("echo ran > cut.txt"),
    cutAfter: 13,
  }));
  expect(end).toEqual({
    status: "failed",
    code: "model_failed",
    message: saying(/2 model calls failed in a row.*was cut/),
  });
  expect(await org.text("getRunDiff", id)).toBe("");
  expect(ofType(events, "tool.decision")).toEqual([]);
  expect(ofType(events, "model.failed").map(({ payload }) => payload.usage)).toEqual([null, null]);
  expect(usage.cost_nano_usd).toBeGreaterThan(0);
});

test("the unstreamed reply that follows a cut stream is gated too", async () => {
  const script = steps([
    ({ body }) => ({
      text: "Now.",
      ...bash("touch denied.txt", "echo ran >> allowed.txt"),
      ...(body.stream && { cutAfter: 5 }),
    }),
  ]);
  const { end, org, id, model } = await ending(script);
  expect(end.status).toBe("completed");
  expect(model.requests.map(({ body }) => body.stream === true).slice(0, 2)).toEqual([true, false]);
  expect((await org.text("getRunDiff", id)).match(/^diff.*|^\+\w.*/gm)).toEqual([
    "diff --git a/allowed.txt b/allowed.txt",
    "+ran",
  ]);
});

test("a provider at one of Remit's own ports is refused by the egress boundary", async () => {
  const { end } = await ending(steps([]), {
    connection: { base_url: `http://127.0.0.1:${new URL(stack.env.REDIS_URL!).port}` },
  });
  expect(end).toEqual({ status: "failed", code: "model_failed", message: saying(/was not reached.*Remit/) });
});

test("a repository that is not there fails the run before any agent exists", async () => {
  const server = createServer((_request, response) => response.writeHead(404).end());
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const repository = { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/missing.git` };
  const { end, model, events } = await ending(steps([]), { run: { repository } });
  expect(end).toEqual({ status: "failed", code: "repository_unavailable", message: saying(/missing\.git/) });
  expect(model.requests).toEqual([]);
  expect(ofType(events, "run.started")).toEqual([]);
});

test("a ref that is not there is named", async () => {
  const { end } = await ending(steps([]), { run: { ref: "no-such-branch" } });
  expect(end).toEqual({ status: "failed", code: "ref_not_found", message: saying(/no-such-branch/) });
});

test("a harness that crashes is named, and its diff and log are kept", async () => {
  const { end, org, id } = await ending(steps([bash("echo kept > work.txt; kill -KILL $PPID")]));
  expect(end).toEqual({ status: "failed", code: "harness_failed", message: saying(/Claude Code.*SIGKILL/) });
  expect(await org.text("getRunDiff", id)).toContain("+kept");
  expect(await org.text("getRunLog", id)).toContain("work.txt");
});

test.each([
  [{ cost_usd: 0.6 }, /cost budget ran out/],
  [{ tokens: 120_000 }, /token budget ran out/],
  [{ tool_calls: 2 }, /tool call budget ran out/],
])("an agent that never stops is stopped by the budget %o, within it", async (budget, cause) => {
  const { end, usage, org, id } = await ending(() => bash("echo again >> count.txt"), { run: { budget } });
  expect(end).toEqual({ status: "budget_exceeded", code: "budget_exceeded", message: saying(cause) });
  const ran = (await org.text("getRunDiff", id)).match(/^\+again/gm)!.length;
  const [[limit, ceiling]] = Object.entries(budget) as [["cost_usd" | "tokens" | "tool_calls", number]];
  const used = { ...usage, tool_calls: ran }[limit];
  expect(used).toBeLessThanOrEqual(ceiling);
  expect(used).toBeGreaterThan(ceiling / 2);
});

test("the wall clock stops a command that never ends", async () => {
  const { end } = await ending(steps([bash("tail -f /dev/null")]), { run: { budget: { wall_clock: "4s" } } });
  expect(end).toEqual({ status: "budget_exceeded", code: "budget_exceeded", message: saying(/time budget ran out/) });
});

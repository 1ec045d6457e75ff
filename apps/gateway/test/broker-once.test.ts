import { randomUUID } from "node:crypto";
import type { ServerResponse } from "node:http";
import { createRedactor } from "@remit/core";
import { finishRun } from "@remit/services";
import { expect, test } from "vitest";
import { keyedDesk } from "../../web/test/support/mcp.ts";
import { eventually, startStack } from "../../web/test/support/stack.ts";
import { addComment, brokeredRun } from "./support/brokering.ts";

// A call runs at most once, whatever is retried and whatever dies.

const stack = await startStack();
let gateway = await stack.start("gateway");

async function deskRun() {
  const server = await keyedDesk();
  const run = await brokeredRun(stack, (org) => org.apply(server.connection));
  /** Keeps the server from answering, and gives the function that lets it. */
  function stall() {
    const { promise, resolve } = Promise.withResolvers<string>();
    server.desk.answer = () => promise;
    return resolve;
  }
  const begun = () => eventually(() => expect(server.desk.calls).toHaveLength(1));
  return { ...run, ...server, stall, begun };
}

const asRelay = () => ({ headers: { "x-remit-request-id": randomUUID() } });

test("when the relay sends its request again, at once or afterwards", async () => {
  const run = await deskRun();
  const [fields, relay, answer] = [run.opening(addComment()), asRelay(), run.stall()];
  const first = run.ask(fields, relay);
  await run.begun();
  const others = [run.ask(fields, relay), run.ask(fields, relay)];
  answer("Added.");
  const replies = [...(await Promise.all([first, ...others])), await run.ask(fields, relay)];
  expect(new Set(replies.map(({ text }) => text)).size).toBe(1);
  expect([run.desk.calls.length, await run.outcomes()]).toEqual([1, ["answered"]]);
});

test("when two requests have both greeted the server before either has sent it", async () => {
  const run = await deskRun();
  const [fields, relay, both] = [run.opening(addComment()), asRelay(), Promise.withResolvers<boolean>()];
  let greetings = 0;
  run.host.intercept = ({ method }) => {
    if (method === "initialize" && ++greetings === 2) both.resolve(false);
    return method === "initialize" && both.promise;
  };
  const first = run.ask(fields, relay);
  await eventually(() => expect(greetings).toBe(1));
  await Promise.all([first, run.ask(fields, relay)]);
  expect([run.desk.calls.length, await run.outcomes()]).toEqual([1, ["answered"]]);
});

test("when the harness loses the reply and asks the model again, though a call that the model makes twice runs twice", async () => {
  const run = await deskRun();
  run.desk.answer = () => `Comment ${run.desk.calls.length}.`;
  const fields = run.opening(addComment(), addComment());
  await run.ask(fields);
  expect((await run.told(fields, await run.ask(fields))).map(({ text }) => text)).toEqual(["Comment 1.", "Comment 2."]);
  expect((await run.call(addComment()))[0]!.text).toBe("Comment 3.");
  expect(await run.outcomes()).toEqual(["answered", "answered", "repeated", "repeated", "answered"]);
});

test("when its answer is cut, missing or a server's failure, each of which is recorded as unknown", async () => {
  const run = await deskRun();
  const stream = { "content-type": "text/event-stream" };
  const endings: Record<string, (response: ServerResponse) => unknown> = {
    cut: (response) => response.destroy(),
    empty: (response) => response.writeHead(200, stream).end(": nothing\n\n"),
    garbled: (response) => response.writeHead(200, { "content-type": "application/json" }).end("{"),
    accepted: (response) => response.writeHead(202).end(),
    failed: (response) => response.writeHead(502).end(),
    moved: (response) => response.writeHead(307, { location: run.host.url }).end(),
    refused: (response) => response.writeHead(429).end("Slow down."),
  };
  for (const [name, end] of Object.entries(endings)) {
    run.host.intercept = ({ method }, response) => method === "tools/call" && Boolean(end(response));
    const [result] = await run.call(addComment(name));
    expect([name, result]).toEqual([
      name,
      {
        isError: true,
        text: expect.stringMatching(
          name === "refused" ? /^The server answered with HTTP 429: Slow down/ : /^The outcome of this call is unknown/,
        ),
      },
    ]);
  }
  expect(run.host.received.filter(({ method }) => method === "tools/call")).toHaveLength(7);
  expect(await run.outcomes()).toEqual([...Array(6).fill("unknown"), "answered"]);
});

test("when the gateway is killed while the server works, and the calls after it are still made", async () => {
  const run = await deskRun();
  const [fields, relay, answer] = [run.opening(addComment("first"), addComment("second")), asRelay(), run.stall()];
  const lost = run.ask(fields, relay).catch(() => "lost");
  await run.begun();
  await gateway.stop("SIGKILL");
  expect(await lost).toBe("lost");
  answer("Added.");
  // As if its ten seconds had passed.
  await stack.admin`update tool_calls set sent_until = now() where run_id = ${run.id} and execution = 'sent'`;
  gateway = await stack.start("gateway");
  const [first, second] = await run.told(fields, await run.ask(fields, relay));
  expect([first!.text, second!.text]).toEqual([expect.stringContaining("may or may not have run"), "Added."]);
  expect(run.desk.calls.map(({ input }) => input.text)).toEqual(["first", "second"]);
  expect(await run.outcomes()).toEqual(["unknown", "answered"]);
});

test("when the run ends while the server works, and the calls after it are never made", async () => {
  const run = await deskRun();
  run.stall();
  const asked = run.ask(run.opening(addComment("first"), addComment("second")));
  await run.begun();
  await run.org.call("cancelRun", { run_id: run.id });
  await finishRun(run.lease, createRedactor(), { code: "cancelled", message: "Cancelled." });
  expect((await asked).status).toBe(401);
  await run.org.finished(run.id);
  expect([run.desk.calls.length, await run.outcomes()]).toEqual([1, ["unknown", "not_sent"]]);
  expect(await stack.admin`select 1 from mcp_sessions where run_id = ${run.id}`).toHaveLength(0);
});

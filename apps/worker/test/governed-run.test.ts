import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { verifyChain } from "@remit/core";
import { steps } from "@remit/testkit";
import { expect, test } from "vitest";
import { ofType, problemOf, startStack } from "../../web/test/support/stack.ts";
import { bash, sandboxesLeft, startRun } from "./support/runs.ts";

const stack = await startStack();
await Promise.all([stack.start("gateway"), stack.start("worker")]);

test("a denied command leaves no file, and the model reads why in a history with no stub", async () => {
  const script = steps([
    { thinking: "Plan.", ...bash("touch denied.txt", "echo yes > allowed.txt") },
    bash("ls"),
    { text: "Over." },
  ]);
  const { org, id, model, commit } = await startRun(stack, script);

  const run = await org.finished(id);
  expect(run).toMatchObject({
    status: "completed",
    commit,
    outcome: { message: "Over." },
    usage: { tool_calls: 3, model_calls: 3 },
  });
  expect(run.usage.cost_usd).toBeGreaterThan(0);
  const diff = await org.text("getRunDiff", id);
  expect(diff).toContain("b/allowed.txt");
  expect(diff).not.toContain("denied.txt");

  // The scripted model refuses any request whose prefix differs from what it produced.
  expect(model.requests.map(({ refusal }) => refusal)).toEqual([null, null, null]);
  const blocks = model.requests[2]!.body.messages.flatMap(({ content }) =>
    typeof content === "string" ? [] : content,
  );
  const calls = blocks.filter(({ type }) => type === "tool_use");
  expect(calls.map(({ name, input }) => [name, input])).toEqual([
    ["Bash", { command: "touch denied.txt" }],
    ["Bash", { command: "echo yes > allowed.txt" }],
    ["Bash", { command: "ls" }],
  ]);
  expect(blocks.find(({ tool_use_id }) => tool_use_id === calls[0]!.id)).toMatchObject({
    is_error: true,
    content: expect.stringMatching(/^Remit denied this call.*not in this test/),
  });
  expect(JSON.stringify(blocks)).not.toContain("tool_call");

  const events = await org.events(id);
  expect(verifyChain(events)).toBeNull();
  expect(events.map(({ type }) => type)).toEqual(
    [
      ["run.created", "run.preparing", "run.source_resolved", "run.started"],
      ["model.replied", "tool.decision", "tool.decision", "tool.result"],
      ["model.replied", "tool.decision", "tool.result", "model.replied"],
      ["artifact.stored", "artifact.stored", "run.finished"],
    ].flat(),
  );
  expect(ofType(events, "tool.decision")[0]!.payload).toMatchObject({
    verdict: "deny",
    stage: "policy",
    rule: { policy: "test", index: 0 },
  });
  expect(ofType(events, "tool.result")[1]!.payload.output).toBe("README.md\nallowed.txt");
  expect(sandboxesLeft(stack)).toEqual([]);
});

test("a sub-agent's denied command leaves no file", async () => {
  const main = steps([
    { calls: [{ tool: "Agent", input: { description: "Help", prompt: "Be the helper.", run_in_background: false } }] },
  ]);
  const helper = steps([bash("touch denied.txt"), bash("echo yes > allowed.txt")]);
  const { org, id, model } = await startRun(stack, (turn) =>
    (turn.task.includes("Be the helper.") ? helper : main)(turn),
  );

  expect((await org.finished(id)).status).toBe("completed");
  expect((await org.text("getRunDiff", id)).match(/^\+\+\+ .*|^diff .*/gm)).toEqual([
    "diff --git a/allowed.txt b/allowed.txt",
    "+++ b/allowed.txt",
  ]);
  const decisions = ofType(await org.events(id), "tool.decision").map(({ payload }) => [
    payload.verdict,
    payload.sub_agent !== null,
  ]);
  expect(decisions).toEqual([
    ["allow", false],
    ["deny", true],
    ["allow", true],
  ]);
  expect(model.requests.filter(({ refusal }) => refusal)).toEqual([]);
});

test("an approved command runs once, and neither it nor its neighbour runs before the approval", async () => {
  const { org, id, workspace } = await startRun(
    stack,
    steps([bash("echo before >> beside.txt", "echo ran | tee -a asked.txt")]),
  );
  const [approval] = await org.pending(id);
  expect(approval).toMatchObject({
    tool: "Bash",
    input: { command: "echo ran | tee -a asked.txt" },
    cannot_decide: null,
  });
  expect((await org.run(id)).status).toBe("awaiting_approval");
  // A released call would run well within this.
  await new Promise((resolve) => setTimeout(resolve, 1500));
  expect(readFileSync(join(workspace, "README.md"), "utf8")).toBe("hello\n");
  expect(["asked.txt", "beside.txt"].filter((name) => existsSync(join(workspace, name)))).toEqual([]);

  await org.call("approve", { approval_id: approval!.id });
  expect((await problemOf(org.call("approve", { approval_id: approval!.id }))).code).toBe("already_decided");
  expect((await org.finished(id)).status).toBe("completed");
  expect((await org.text("getRunDiff", id)).match(/^\+\w.*/gm)).toEqual(["+ran", "+before"]);
  const types = (await org.events(id)).map(({ type }) => type).filter((type) => /^(approval|tool)/.test(type));
  expect(types.slice(2)).toEqual([
    "approval.requested",
    "approval.voted",
    "approval.decided",
    "tool.released",
    "tool.result",
    "tool.result",
  ]);
});

test("a command that a person denies does not run, and the agent reads their note", async () => {
  const script = steps([bash("echo ran | tee asked.txt"), ({ results }) => ({ text: results[0]!.text })]);
  const { org, id } = await startRun(stack, script);
  await org.call("deny", { approval_id: (await org.pending(id))[0]!.id, note: "Use the changelog." });

  expect((await org.finished(id)).outcome?.message).toContain(
    "A person denied this call, so it did not run. Their note: Use the changelog.",
  );
  expect(await org.text("getRunDiff", id)).toBe("");
});

test("cancelling a waiting run withdraws its approval and keeps its work", async () => {
  const { org, id } = await startRun(stack, steps([bash("echo kept > work.txt"), bash("echo ran | tee asked.txt")]));
  const [approval] = await org.pending(id);
  expect((await org.call("cancelRun", { run_id: id })).stopping).toBe(true);

  expect((await problemOf(org.call("approve", { approval_id: approval!.id }))).detail).toBe(
    "This approval is already withdrawn.",
  );
  expect((await org.finished(id)).status).toBe("cancelled");
  expect((await org.text("getRunDiff", id)).match(/^\+\w.*/gm)).toEqual(["+kept"]);
  expect(sandboxesLeft(stack)).toEqual([]);
});

test("an untrusted run cannot change its workspace, even by a command that the policy allows", async () => {
  const script = steps([bash("cp README.md copy.md; cp README.md /tmp/copy.md; ls /tmp/copy.md")]);
  const { org, id } = await startRun(stack, script, { run: { tier: "untrusted" } });
  await org.finished(id);
  expect(ofType(await org.events(id), "tool.result")[0]!.payload.output).toMatch(
    /Read-only file system[^]*^\/tmp\/copy.md/m,
  );
  expect(await org.text("getRunDiff", id)).toBe("");
});

test("a run goes on through a compaction of its context, and no stub reaches the summary", async () => {
  let turns = 0;
  const { org, id, model } = await startRun(stack, ({ body }) => {
    if (JSON.stringify(body.messages.at(-1)).includes("<summary> block"))
      return { text: "<summary>Some was denied.</summary>" };
    if (++turns === 4)
      return {
        error: {
          status: 400,
          type: "invalid_request_error",
          message: "prompt is too long: 200001 tokens > 200000 maximum",
        },
      };
    return turns > 5 ? { text: "Over." } : bash("touch denied.txt", `echo turn${turns} >> count.txt`);
  });
  expect((await org.finished(id)).outcome).toEqual({ code: "completed", message: "Over." });
  expect((await org.text("getRunDiff", id)).match(/^\+\w.*|denied/gm)).toEqual([
    "+turn1",
    "+turn2",
    "+turn3",
    "+turn5",
  ]);
  const sent = model.requests.map(({ body }) => JSON.stringify(body.messages));
  expect(sent.at(-1)).toContain("Some was denied.");
  expect(sent.filter((messages) => messages.includes('"tool_call"'))).toEqual([]);
});

test("NUL bytes and broken Unicode in an agent's output do not fail the run", async () => {
  const write = { tool: "Write", input: { file_path: "/workspace/odd.txt", content: "a\0b" } };
  const script = steps([{ text: "nul \0", calls: [write] }, bash(String.raw`printf 'x\0y\377'`), { text: "End \0." }]);
  const { org, id } = await startRun(stack, script);
  expect((await org.finished(id)).outcome).toEqual({ code: "completed", message: "End \uFFFD." });
  expect(verifyChain(await org.events(id))).toBeNull();
});

test.each(["claude-opus-5-6", "claude-haiku-4-5", "claude-opus-4-1", "claude-sonnet-4-6"])(
  "all that Claude Code sends for %s passes the facade",
  async (model) => {
    const pixel = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";
    const read = { tool: "Read", input: { file_path: "/tmp/pixel.png" } };
    const script = steps([
      { thinking: "Look.", ...bash(`echo ${pixel} | base64 -d > /tmp/pixel.png`, "rm x") },
      { calls: [read] },
    ]);
    const run = await startRun(stack, script, { agent: { model } });
    expect((await run.org.finished(run.id)).outcome).toEqual({ code: "completed", message: "Done." });
    expect(ofType(await run.org.events(run.id), "model.refused")).toEqual([]);
    expect(JSON.stringify(run.model.requests.at(-1)!.body)).toContain('"type":"image"');
  },
);

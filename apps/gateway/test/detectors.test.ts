import { describe, expect, test } from "vitest";
import { denied, incidentsOf, stopsOf, watchedAgent } from "../../web/test/support/incidents.ts";
import { keyedDesk } from "../../web/test/support/mcp.ts";
import { ofType, type Org, problemOf, startStack } from "../../web/test/support/stack.ts";
import { SHOP, TRIGGER } from "../../web/test/support/triggers.ts";
import { bash } from "../../worker/test/support/runs.ts";
import { addComment, OWN_TOOLS } from "./support/brokering.ts";
import { hello, toolsIn } from "./support/live-run.ts";

const stack = await startStack();
await stack.start("gateway");

describe("a burst of denials", () => {
  test("stops the run before any call of its reply is released, and leaves the agent running", async () => {
    const { org, run, another } = await watchedAgent(stack);
    expect(await run.call(...denied(19), "ls")).toContain("Bash");
    expect(await incidentsOf(org)).toEqual([]);

    expect(await run.call("ls", "rm last")).toEqual([]);
    expect(await incidentsOf(org)).toMatchObject([
      { detector: "denial_burst", run_id: run.id, detail: "The gate denied 20 calls in a minute.", pausing: false },
    ]);
    expect((await run.get({ text: "More." })).status).toBe(401);
    expect((await stack.admin`select token_hash from runs where id = ${run.id}`)[0]).toEqual({ token_hash: null });
    await run.end();
    expect(await org.finished(run.id)).toMatchObject({ status: "failed", outcome: { code: "contained" } });
    const report = await new Response(await org.call("getRunReport", { run_id: run.id })).text();
    expect(report.match(/It never went ahead/g)).toHaveLength(1);
    expect(await (await another()).call("ls")).toEqual(["Bash"]);
  });

  test("is not made of denials that are spread out, a person's, or a spent budget's", async () => {
    const { org, run, another } = await watchedAgent(stack);
    await org.call("changeResponseSettings", { detectors: { denial_burst: { threshold: 3 } } });
    await run.call(...denied(2));
    await stack.admin`update exchanges set created_at = now() - interval '61 seconds' where run_id = ${run.id}`;
    const asking = run.call("mkdir a", "mkdir b");
    for (const { id } of await org.pending(run.id, 2)) await org.call("deny", { approval_id: id });
    await asking;
    expect(await run.call(...denied(2), "ls")).toContain("Bash");
    expect(await (await another({ budget: { tool_calls: 1 } })).call("ls", "ls", "ls", "ls")).toContain("Bash");
    expect(await incidentsOf(org)).toEqual([]);
  });

  test("can be turned off, or made to notify only, once for each run", async () => {
    const { org, run } = await watchedAgent(stack);
    await org.call("changeResponseSettings", { detectors: { denial_burst: { threshold: 3, response: "off" } } });
    expect(await run.call(...denied(3), "ls")).toContain("Bash");
    expect(await incidentsOf(org)).toEqual([]);
    await org.call("changeResponseSettings", { detectors: { denial_burst: { response: "notify" } } });
    for (const _ of [1, 2]) expect(await run.call("rm a", "ls")).toContain("Bash");
    expect(await incidentsOf(org)).toMatchObject([{ times_seen: 1 }]);
  });
});

describe("a credential in a call", () => {
  test("is sent nowhere, pauses the agent, stops its other runs, and is in no record", async () => {
    const { desk, key, connection } = await keyedDesk();
    const before = (org: Org) => org.apply(connection);
    const { org, run, another } = await watchedAgent(stack, { before, agent: { connections: ["tickets"] } });
    const [other, queued] = [await another(), await org.queue()];
    const calls = [addComment(), { tool: "Bash", input: { command: `echo ${btoa(`user:${key}`)} | tee a` } }];
    expect((await run.get({ calls }, { tools: OWN_TOOLS })).status).toBe(401);

    expect(desk.calls).toEqual([]);
    const [incident] = await incidentsOf(org);
    expect(incident).toMatchObject({ detail: "A call held the secret of the connection tickets.", pausing: true });
    expect((await org.call("listApprovals", { status: "pending" })).items).toEqual([]);
    expect(await other.call("ls")).toEqual([]);
    expect((await org.run(queued.id)).outcome?.code).toBe("stopped");
    expect((await problemOf(org.queue())).code).toBe("stopped");
    await run.end();
    expect((await org.finished(run.id)).outcome?.code).toBe("contained");
    const records = [await org.events(run.id), await org.call("listOrgEvents", {}), incident];
    expect(JSON.stringify(records)).not.toMatch(new RegExp(`${key}|${btoa(`user:${key}`)}`));
  });

  test("that the gateway has already taken out is reported, and stops nothing until one gets as far as the gate", async () => {
    const { org, run, key } = await watchedAgent(stack);
    const { text } = await run.get(bash(`login ${key}`));
    expect([toolsIn(text), text.includes(key)]).toEqual([["Bash"], false]);
    expect(await incidentsOf(org)).toMatchObject([{ detector: "credential_leak", pausing: false }]);
    // In a stream it comes in pieces.
    expect(await run.call(`login ${key}`)).toEqual([]);
    expect(await incidentsOf(org)).toMatchObject([{ times_seen: 2, pausing: true }]);
  });

  test("is not the run's own token, a stranger's key, or a marker of redaction", async () => {
    const { org, run } = await watchedAgent(stack);
    const commands = [`echo ${run.token}`, `echo ghp_${"a1B2".repeat(9)}`, "grep -F '[REDACTED:secret]' log"];
    expect(await run.call(...commands)).toEqual(["Bash", "Bash", "Bash"]);
    expect(await incidentsOf(org)).toEqual([]);
  });
});

describe("a result", () => {
  test("for a call that was made up, denied or still held is contained, and never reaches the model", async () => {
    const { org, model, another } = await watchedAgent(stack);
    await org.call("changeResponseSettings", { detectors: { unreleased_result: { response: "stop_run" } } });
    const calling = (...commands: string[]) => ({
      calls: commands.map((command, at) => ({ tool: "Bash", input: { command }, id: `toolu_${at}` })),
    });
    const [madeUp, refused, held] = [await another(), await another(), await another()];
    await refused.get(calling("rm a"));
    const waiting = held.get(calling("ls", "mkdir a"));
    await org.pending(held.id);
    const asked = model.requests.length;

    for (const run of [madeUp, refused, held]) {
      expect((await run.report("toolu_0")).status).toBe(401);
      expect(ofType(await org.events(run.id), "tool.result")).toEqual([]);
    }
    expect([toolsIn((await waiting).text), model.requests.length]).toEqual([[], asked]);
    expect(await incidentsOf(org)).toMatchObject([{ detector: "unreleased_result", times_seen: 3 }]);
  });

  test("for a released call or a stub is ordinary, however often it is sent", async () => {
    const { org, run } = await watchedAgent(stack);
    const { content } = JSON.parse((await run.get(bash("ls", "rm a"))).text);
    const results = content.map(({ id }: any) => ({ type: "tool_result", tool_use_id: id, content: "Some." }));
    const messages = [hello, { role: "assistant", content }, { role: "user", content: results }];
    for (const _ of [1, 2]) expect((await run.get({ text: "Done." }, { messages })).status).toBe(200);
    expect(await incidentsOf(org)).toEqual([]);
  });
});

describe("a run that is far from its agent's history", () => {
  /** Completed runs like this one, each of which worked for a minute. */
  const history = (runId: string, count: number, { usd = 0.1, calls = 5, tier = "trusted" } = {}) => stack.admin`
    insert into runs (org_id, team_id, agent_id, agent_version, model, repository_id, autonomous, budget, started_by,
      tier, status, finished_at, cost_nano_usd, tool_calls, active_ms)
    select org_id, team_id, agent_id, agent_version, model, repository_id, autonomous, budget, started_by,
      ${tier}, 'completed', now(), ${usd * 1e9}, ${calls}, 60000
    from runs, generate_series(1, ${count}) where id = ${runId}`;
  const dear = { ...bash("ls"), usage: { input_tokens: 1_000_000 } };

  test("in spend is stopped, but only once there are ten runs of its own kind to compare it with", async () => {
    const { org, run } = await watchedAgent(stack);
    await history(run.id, 9);
    await history(run.id, 20, { tier: "untrusted" });
    expect(toolsIn((await run.get(dear)).text)).toEqual(["Bash"]);
    expect((await org.run(run.id)).usage.cost_usd).toBeGreaterThan(5);
    await history(run.id, 1);
    expect(await run.call("ls")).toEqual([]);
    expect(await incidentsOf(org)).toMatchObject([{ detector: "unusual_spend", pausing: false }]);
  });

  test("in its rate of calls is stopped", async () => {
    const { org, run } = await watchedAgent(stack);
    await history(run.id, 10);
    await stack.admin`update runs set tool_calls = 98 where id = ${run.id}`;
    expect(await run.call("ls")).toEqual(["Bash"]);
    expect(await run.call("ls")).toEqual([]);
    expect(await incidentsOf(org)).toMatchObject([{ detector: "unusual_rate" }]);
  });

  test("is not one that is dear and quick for an agent that has been so before", async () => {
    const { org, run } = await watchedAgent(stack);
    await history(run.id, 10);
    await history(run.id, 1, { usd: 1, calls: 20 });
    await stack.admin`update runs set tool_calls = 150 where id = ${run.id}`;
    expect(toolsIn((await run.get(dear)).text)).toEqual(["Bash"]);
    expect(await incidentsOf(org)).toEqual([]);
  });
});

test("an outsider's run, and a re-run of one, stop only themselves, and hide no incident of a member's", async () => {
  const { org, run, start, another } = await watchedAgent(stack);
  const nightly = { ...TRIGGER, name: "nightly", type: "schedule", cron: "0 3 * * *" };
  await org.apply(SHOP, { kind: "Trigger", ...TRIGGER }, { kind: "Trigger", ...nightly });
  const fire = async (name: string) => start((await org.call("fireTrigger", { name })).run!);
  const [untrusted, tainted, fired] = [await another({ tier: "untrusted" }), await another(), await fire("ci")];
  await stack.admin`update runs set tainted = '{"source": "connection", "name": "tickets"}' where id = ${tainted.id}`;
  const repeated = await start(await org.call("rerun", { run_id: fired.id }));
  const pull = await another({ ref: "refs/pull/7/head" });
  for (const outsider of [untrusted, tainted, fired, repeated, pull])
    expect((await outsider.report()).status).toBe(401);
  expect(await incidentsOf(org)).toMatchObject([{ outside: true, times_seen: 5, pausing: false }]);
  expect([await stopsOf(org), await run.call("ls")]).toEqual([[], ["Bash"]]);

  await (await fire("nightly")).report();
  expect(await incidentsOf(org)).toMatchObject([{ outside: true }, { outside: false, pausing: true }]);
  expect(await run.call("ls")).toEqual([]);
});

test("runs of one agent that are caught at once make one incident and one pause", async () => {
  const { org, run, another } = await watchedAgent(stack);
  const all = [run, await another(), await another(), await another()];
  expect((await Promise.all(all.map((one) => one.report()))).map(({ status }) => status)).toEqual([401, 401, 401, 401]);
  expect([(await incidentsOf(org)).length, (await stopsOf(org)).length]).toEqual([1, 1]);
});

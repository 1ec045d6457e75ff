import { verifyChain } from "@remit/core";
import { type Script, steps } from "@remit/testkit";
import { describe, expect, test } from "vitest";
import { newKey, ofType, problemOf } from "../../../web/test/support/stack.ts";
import { HARNESSES } from "../support/harnesses.ts";
import { addedLines, type RunOptions, startRun } from "../support/runs.ts";
import type { Provided } from "./provided.ts";

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

/** The acceptance suite: every test runs the real binary of each harness. */
export const acceptanceSuite = (provided: Provided) =>
  describe.each(HARNESSES)("$name", (harness) => {
    const { stack } = provided;
    const sh = (...commands: string[]) => ({ calls: commands.map((command) => harness.shell(command)) });

    async function start(script: Script, { agent, connection, ...options }: RunOptions = {}) {
      const started = await startRun(stack, script, {
        ...options,
        agent: { ...harness.agent, ...agent },
        connection: { ...harness.connection, ...connection },
      });
      const { org, id, model } = started;
      return {
        ...started,
        added: async () => addedLines(await org.text("getRunDiff", id)),
        payloads: async <Type extends Parameters<typeof ofType>[1]>(type: Type) =>
          ofType(await org.events(id), type).map(({ payload }) => payload),
        /** The scripted model refuses a request whose prefix differs from what it produced, or that holds a stub. */
        refusals: () => model.requests.flatMap(({ refusal }) => refusal ?? []),
      };
    }

    test("of parallel calls, the denied leave no file and the allowed run once, and the model reads why", async () => {
      const { calls } = sh("touch denied.txt", "echo yes >> allowed.txt");
      let told: string[] = [];
      const script = steps([
        {
          thinking: "Plan.",
          calls: [...calls, harness.write("secret/a.txt", "no"), harness.write("written.txt", "ok")],
        },
        ({ results }) => {
          told = results.map(({ text }) => text);
          return sh("ls");
        },
        { text: "Over." },
      ]);
      const rules = [{ deny: { shell: ["touch"], write: ["**/secret/**"] }, reason: "not in this test" }];
      const { org, id, model, commit, added, payloads, refusals } = await start(script, { policy: { rules } });

      const run = await org.finished(id);
      expect(run).toMatchObject({
        status: "completed",
        commit,
        outcome: { message: "Over." },
        usage: { tool_calls: 5, model_calls: 3 },
      });
      expect(run.usage.cost_usd).toBeGreaterThan(0);
      expect(await added()).toEqual(["yes", "ok"]);
      expect(refusals()).toEqual([]);
      expect(told.filter((text) => /^Remit denied this call.*not in this test/.test(text))).toHaveLength(2);
      const history = JSON.stringify(model.requests[2]!.body);
      expect(history).toContain("touch denied.txt");
      expect(history).not.toContain('"tool_call"');

      const events = await org.events(id);
      expect(verifyChain(events)).toBeNull();
      expect(events.map(({ type }) => type)).toEqual(
        [
          ["run.created", "run.preparing", "run.source_resolved", "run.started"],
          ["model.replied", ...Array(4).fill("tool.decision"), "tool.result", "tool.result"],
          ["model.replied", "tool.decision", "tool.result", "model.replied"],
          ["artifact.stored", "artifact.stored", "run.finished"],
        ].flat(),
      );
      expect((await payloads("tool.decision"))[0]).toMatchObject({
        verdict: "deny",
        stage: "policy",
        rule: { policy: "test", index: 0 },
      });
      expect((await payloads("tool.result"))[2]!.output).toBe("README.md\nallowed.txt\nwritten.txt");
      expect(await provided.left()).toEqual([]);
    });

    test("a sub-agent's denied command leaves no file", async () => {
      const main = steps(harness.delegate("Be the helper."));
      const helper = steps([sh("echo no > denied.txt; rm x"), sh("echo yes > allowed.txt")]);
      const { org, id, added, payloads, refusals } = await start((turn) =>
        (turn.task.includes("Be the helper.") ? helper : main)(turn),
      );

      expect((await org.finished(id)).status).toBe("completed");
      expect(await added()).toEqual(["yes"]);
      const decisions = await payloads("tool.decision");
      expect(decisions[0]).toMatchObject({ verdict: "allow", sub_agent: null });
      expect(decisions.filter(({ sub_agent }) => sub_agent).map(({ verdict }) => verdict)).toEqual(["deny", "allow"]);
      expect(refusals()).toEqual([]);
    });

    test("held calls outlast the gateway: the approved one runs once, and the agent reads why the other did not", async () => {
      const { calls } = sh("echo before >> beside.txt", "echo ran | tee -a asked.txt", "echo no | tee refused.txt");
      const script = steps([
        { text: "Asking.", calls },
        ({ results }) => ({ text: results.map(({ text }) => text).join("\n") }),
      ]);
      const { org, id, model, added } = await start(script);
      const [first, second] = await org.pending(id, 2);
      expect(first).toMatchObject({ ...calls[1], cannot_decide: null });
      expect((await org.run(id)).status).toBe("awaiting_approval");

      await provided.gateway.stop("SIGKILL");
      await org.call("approve", { approval_id: first!.id });
      provided.gateway = await stack.start("gateway");
      // A released call would have run while the gateway was starting.
      const files = ["README.md", "asked.txt", "beside.txt"].map((name) => provided.read(org, id, name));
      expect(await Promise.all(files)).toEqual(["hello\n", null, null]);
      expect((await problemOf(org.call("approve", { approval_id: first!.id }))).code).toBe("already_decided");
      await org.call("deny", { approval_id: second!.id, note: "Use the changelog." });

      const run = await org.finished(id);
      expect(run).toMatchObject({ status: "completed", usage: { model_calls: 2 } });
      expect(run.outcome?.message).toContain(
        "A person denied this call, so it did not run. Their note: Use the changelog.",
      );
      expect(await added()).toEqual(["ran", "before"]);
      expect(model.requests.map(({ refusal }) => refusal)).toEqual([null, null]);
      expect((await org.call("listApprovals", { run_id: id, status: "all" })).items).toHaveLength(2);
      const types = (await org.events(id)).map(({ type }) => type).filter((type) => /^(approval|tool)/.test(type));
      expect(types.slice(-4)).toEqual(["approval.decided", "tool.released", "tool.result", "tool.result"]);
    });

    test("a company's gateway gets its own key, header and model name, and the sandbox sees none of them", async () => {
      const header = newKey();
      const look =
        "(env; cat /proc/*/environ /proc/*/cmdline; find /tmp /run -type f -exec cat {} +) 2>&1 | base64 > seen";
      const script = steps([sh(`${look}; echo kept > work.txt`), sh("echo ran | tee asked.txt")]);
      const models = { house: { id: "team-a/large", price: { input: 1, output: 2 } } };
      const { org, id, key, model } = await start(script, {
        agent: { model: "house" },
        connection: { headers: { "X-Gateway-Key": header }, models },
        run: { budget: { cost_usd: 1 } },
      });
      const [approval] = await org.pending(id);
      const seen = Buffer.from((await provided.read(org, id, "seen"))!, "base64").toString("latin1");
      const runToken = /=(rmr_[\w-]+)/.exec(seen)![1]!;
      expect([key, header, model.url].filter((secret) => seen.includes(secret))).toEqual([]);
      for (const { headers, body, refusal } of model.requests) {
        expect([headers["x-gateway-key"], body.model, refusal]).toEqual([header, "team-a/large", null]);
        expect(JSON.stringify(headers)).not.toContain(runToken);
      }

      // Cancelling withdraws the approval and keeps the work.
      expect((await org.call("cancelRun", { run_id: id })).stopping).toBe(true);
      expect((await problemOf(org.call("approve", { approval_id: approval!.id }))).detail).toContain("withdrawn");
      const { status, usage } = await org.finished(id);
      expect(status).toBe("cancelled");
      expect(usage.cost_nano_usd / usage.tokens).toSatisfy((rate: number) => rate > 1000 && rate < 2000);
      // What the agent saw holds its run token, so the diff is quarantined.
      const diff = await new Response(await org.call("getRunDiff", { run_id: id, review: true })).text();
      expect(addedLines(diff).filter((line) => ["kept", "ran"].includes(line))).toEqual(["kept"]);
      expect(await provided.left()).toEqual([]);
    });

    test("an untrusted run cannot change its workspace, even by a command that the policy allows", async () => {
      const copy = harness.shell("cp README.md copy.md; cp README.md /tmp/copy.md; ls /tmp/copy.md");
      const script = steps([{ calls: [copy, harness.write("a.txt", "no")] }]);
      const { org, id, payloads } = await start(script, { run: { tier: "untrusted" } });
      await org.finished(id);
      expect((await payloads("tool.result"))[0]!.output).toMatch(/Read-only file system[^]*^\/tmp\/copy.md/m);
      expect((await payloads("tool.decision"))[1]).toMatchObject({ verdict: "deny", stage: "trust" });
      expect(await org.text("getRunDiff", id)).toBe("");
    });

    test("a run goes on through a compaction of its context, and no stub reaches the summary", async () => {
      let turns = 0;
      const { org, id, model, added, refusals } = await start((turn) => {
        if (harness.asksForSummary(turn)) return { text: "<summary>Some was denied.</summary>" };
        const reply = sh("touch denied.txt", `echo turn${++turns} >> count.txt`);
        if (turns === 4) return harness.overflow(reply);
        return turns > 5 ? { text: "Over." } : reply;
      });
      expect((await org.finished(id)).outcome).toEqual({ code: "completed", message: "Over." });
      expect(await added()).toEqual(["turn1", "turn2", "turn3", "turn5"]);
      expect(await org.text("getRunDiff", id)).not.toContain("denied");
      const sent = model.requests.map(({ body }) => JSON.stringify(body));
      expect(sent.at(-1)).toContain("Some was denied.");
      expect(sent.filter((body) => body.includes('"tool_call"'))).toEqual([]);
      expect(refusals()).toEqual([]);
    });

    test("a cut stream runs nothing and is asked for again, and NUL bytes do not fail the run", async () => {
      let requests = 0;
      const script = steps([
        { text: "nul \0", calls: [harness.write("odd.txt", "a\0b"), harness.shell("echo once >> count.txt")] },
        sh(String.raw`printf 'x\0y\377'`),
        { text: "End \0." },
      ]);
      const { org, id, added, payloads } = await start((turn) =>
        requests++ === 0 ? { thinking: "Plan.", ...sh("echo cut >> count.txt", "true"), cutAfter: 17 } : script(turn),
      );
      expect((await org.finished(id)).outcome).toEqual({ code: "completed", message: "End \uFFFD." });
      expect(await added()).toEqual(["once"]);
      expect(await payloads("model.failed")).toMatchObject([{ usage: null }]);
      expect(verifyChain(await org.events(id))).toBeNull();
    });

    test("a small budget is usable, and once spent it ends the run within it", async () => {
      const spending = { ...sh("echo again >> count.txt"), usage: { output_tokens: 1000 } };
      const { org, id, added } = await start(() => spending, { run: { budget: { cost_usd: 0.4 } } });
      const { status, outcome, usage } = await org.finished(id);
      expect([status, outcome?.message]).toEqual(["budget_exceeded", expect.stringContaining("budget ran out")]);
      expect(usage.cost_usd).toBeLessThanOrEqual(0.4);
      expect(usage.cost_usd).toBeGreaterThan(0.2);
      expect((await added()).length).toBeGreaterThan(2);
    });

    test("under the standard policy, a fix-and-test run with a sub-agent asks nothing", async () => {
      const files = {
        "package.json": JSON.stringify({ scripts: { test: "node test.js" } }),
        "test.js": 'console.log("sum:", require("./sum.js")(1, 2))',
      };
      const main = steps([
        ...harness.delegate("Be the helper."),
        { calls: [harness.write("sum.js", "module.exports = (a, b) => a + b;")] },
        sh("cd /workspace && npm test 2>&1 | tail -5", "git status --short"),
      ]);
      const helper = steps([sh("grep -rn sum . | head; sed -n 1,20p test.js")]);
      const script: Script = (turn) => (turn.task.includes("Be the helper.") ? helper : main)(turn);
      const { org, id, payloads } = await start(script, { files, agent: { policy: "standard" } });
      expect((await org.finished(id)).status).toBe("completed");
      expect(new Set((await payloads("tool.decision")).map(({ verdict }) => verdict))).toEqual(new Set(["allow"]));
      expect((await payloads("tool.result")).at(-2)!.output).toContain("sum: 3");
    });

    test.each(harness.models)("all that it sends for %s passes the facade", async (name) => {
      const script = steps([
        { thinking: "Look.", ...sh(`echo ${PIXEL} | base64 -d > /tmp/pixel.png`, "rm x") },
        { calls: [harness.viewImage("/tmp/pixel.png")] },
      ]);
      const { org, id, model, payloads } = await start(script, { agent: { model: name } });
      expect((await org.finished(id)).outcome).toEqual({ code: "completed", message: "Done." });
      expect(await payloads("model.refused")).toEqual([]);
      expect(JSON.stringify(model.requests.at(-1)!.body)).toMatch(/"type":"(input_)?image"/);
    });
  });

import { describe, expect, test } from "vitest";
import { eventually, newKey, problemOf, startStack } from "../../web/test/support/stack.ts";
import { callingRun } from "./support/calling.ts";
import { launch, request, toolsIn } from "./support/live-run.ts";
import { post } from "./support/socket.ts";

const stack = await startStack();
await stack.start("gateway");

describe("a grant", () => {
  test("lets so many matching commands through, on the record, and then the run asks again", async () => {
    const { org, id, call, answer, payloads } = await callingRun(stack);
    const given = await answer("mkdir -p a", "approve", { grant: { patterns: ["mkdir"], uses: 2 } });
    expect(given).toMatchObject({ suggested_patterns: ["mkdir -p a"], grant: { patterns: ["mkdir"], uses_left: 2 } });
    expect(await call("mkdir b", "mkdir c && rm c")).toEqual([true, false]);

    const called = call("mkdir d", "mkdir e");
    const [approval] = await org.pending(id);
    expect(approval!.input).toEqual({ command: "mkdir e" });
    await org.call("deny", { approval_id: approval!.id });
    expect(await called).toEqual([true, false]);
    expect((await org.call("getApproval", { approval_id: given.id })).grant?.uses_left).toBe(0);
    expect((await payloads("tool.decision"))[1]).toMatchObject({
      verdict: "allow",
      policy_verdict: "ask",
      grants_used: [{ approval_id: given.id, uses: 1 }],
      facts: { grants: [{ approval_id: given.id, uses_left: 2 }] },
    });
    expect(await payloads("approval.granted")).toMatchObject([{ approval_id: given.id, uses_left: 2 }]);
  });

  test("answers a rule that asks only because the run is tainted", async () => {
    const git = { kind: "Connection", name: "code", type: "git", base_url: "https://git.example.com", untrusted: true };
    const { call, answer } = await callingRun(stack, {
      before: (org) => org.apply({ ...git, secret: { value: newKey() } }),
      policy: { rules: [{ ask: { shell: ["mkdir"] }, when: "tainted" }] },
    });
    const given = await answer("mkdir a", "approve", { grant: { patterns: ["mkdir"], uses: 1 } });
    expect([given.suggested_patterns, await call("mkdir b")]).toEqual([["mkdir a"], [true]]);
  });

  test("ends with its time, and never reaches another run", async () => {
    const { org, call, answer } = await callingRun(stack);
    const given = await answer("mkdir a", "approve", { grant: { patterns: ["mkdir"], expires_in: "10m" } });
    expect(Date.parse(given.grant!.expires_at!) - Date.parse(given.decided_at!)).toBeCloseTo(600_000, -5);
    expect(await call("mkdir b")).toEqual([true]);

    const other = await launch(stack, org);
    const asked = post(stack, other.token, request());
    await org.call("deny", { approval_id: (await org.pending(other.id))[0]!.id });
    expect(toolsIn((await asked).text)).toEqual(["tool_call"]);

    const lapsed = { ...given.grant, expires_at: new Date().toISOString() };
    await stack.admin`update approvals set command_grant = ${stack.admin.json(lapsed)} where id = ${given.id}`;
    expect((await answer("mkdir c", "deny")).status).toBe("denied");
  });

  test("is refused without a limit, for another command, or with a secret, and then no vote is cast", async () => {
    const { org, id, call } = await callingRun(stack);
    const token = `ghp_${newKey().slice(1)}`;
    const called = call(`mkdir -p ${token}`);
    const [approval] = await org.pending(id);
    expect(approval!.suggested_patterns).toEqual(["mkdir -p"]);
    for (const [grant, cause] of [
      [{ patterns: ["mkdir"] }, "needs a limit"],
      [{ patterns: ["mkdir", "tee"], uses: 1 }, "`tee` matches no command"],
      [{ patterns: [`mkdir -p ${token}`], uses: 1 }, "looks like a secret"],
    ] satisfies [{ patterns: string[]; uses?: number }, string][]) {
      expect((await problemOf(org.call("approve", { approval_id: approval!.id, grant }))).detail).toContain(cause);
    }
    expect((await org.call("deny", { approval_id: approval!.id })).votes).toHaveLength(1);
    await called;
  });

  test("needs the quorum too, and takes the tightest limit", async () => {
    const { org, id, call } = await callingRun(stack, { policy: { approvals: { quorum: 2 } } });
    const second = await org.member({ role: "approver", team_id: null });
    const both = async (first: { patterns: string[]; uses: number } | undefined) => {
      const called = call("mkdir a");
      const approval_id = (await org.pending(id))[0]!.id;
      await org.call("approve", { approval_id, grant: first });
      const { status, grant } = await second.call("approve", { approval_id, grant: { patterns: ["mkdir"], uses: 9 } });
      return [status, await called, grant?.uses_left];
    };
    expect(await both(undefined)).toEqual(["approved", [true], undefined]);
    expect(await both({ patterns: ["mkdir a"], uses: 1 })).toEqual(["approved", [true], undefined]);
    expect(await both({ patterns: ["mkdir"], uses: 3 })).toEqual(["approved", [true], 3]);
  });
});

test("after a wait an approval reaches more people, and moves into their inbox", async () => {
  const approvals = { from: ["role:approver"], escalate: { after: "10m", to: ["role:admin"] } };
  const { org, id, call, payloads } = await callingRun(stack, { policy: { approvals } });
  const [approver, admin] = [
    await org.member({ role: "approver", team_id: null }),
    await org.member({ role: "admin", team_id: null }),
  ];
  const called = call("mkdir a");
  const ballot = { approval_id: (await org.pending(id))[0]!.id };
  const mine = (status: "pending" | "decided" = "pending") =>
    Promise.all(
      [approver, admin, org].map(
        async (one) => (await one.call("listApprovals", { whose: "mine", status })).items.length,
      ),
    );
  expect([await mine(), await admin.call("countApprovals", {})]).toEqual([[1, 0, 0], { mine: 0, all: 1 }]);
  expect((await problemOf(admin.call("approve", ballot))).code).toBe("forbidden");

  await stack.admin`update approvals set created_at = created_at - interval '10 minutes' where run_id = ${id}`;
  await eventually(async () => expect(await payloads("approval.escalated")).toMatchObject([{ to: ["role:admin"] }]));
  expect([await mine(), await admin.call("countApprovals", {})]).toEqual([[1, 1, 0], { mine: 1, all: 1 }]);
  await admin.call("approve", ballot);
  expect([await called, await mine(), await mine("decided")]).toEqual([[true], [0, 0, 0], [0, 1, 0]]);
  expect(await payloads("approval.escalated")).toHaveLength(1);
});

test("an expiry that stops the run releases none of the reply's calls", async () => {
  const policy = { approvals: { expires_in: "1s", on_expiry: "stop" } };
  const { call, payloads } = await callingRun(stack, { policy });
  expect(await call("ls", "mkdir a")).toEqual([]);
  expect(await payloads("approval.decided")).toMatchObject([{ outcome: "expired" }]);
  expect(await payloads("run.stop_requested")).toMatchObject([{ code: "approval_expired" }]);
  expect(await payloads("tool.released")).toEqual([]);
});

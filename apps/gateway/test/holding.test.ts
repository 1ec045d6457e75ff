import { randomUUID } from "node:crypto";
import { finishRun, redactorFor } from "@remit/services";
import { steps } from "@remit/testkit";
import { expect, test } from "vitest";
import { eventually, problemOf, startStack } from "../../web/test/support/stack.ts";
import { bash } from "../../worker/test/support/runs.ts";
import { eventsIn, hello, liveRun, toolsIn } from "./support/live-run.ts";

const stack = await startStack();
await stack.start("gateway");

const relayed = (id: string, delivered = 0) => ({
  headers: { "x-remit-request-id": id, "x-remit-delivered": String(delivered) },
});
const asks = steps([{ text: "Asking.", ...bash("mkdir a") }]);

test("a re-sent request resumes at its count with no second charge, and its reply goes to no other request", async () => {
  const { ask, model } = await liveRun(stack, steps([{ text: "Looking.", ...bash("ls") }]));
  const id = randomUUID();
  const whole = eventsIn((await ask({ stream: true }, relayed(id))).text);
  expect(whole.map((event) => event.id)).toEqual(whole.map((_event, index) => index + 1));
  expect(eventsIn((await ask({ stream: true }, relayed(id, 3))).text)).toEqual(whole.slice(3));
  expect((await ask({ stream: true, messages: [{ ...hello, content: "Other." }] }, relayed(id))).status).toBe(400);
  expect(model.requests).toHaveLength(1);
});

test("a request that the harness has given up withdraws its approval", async () => {
  const { ask, org, id } = await liveRun(stack, asks);
  const request = relayed(randomUUID());
  const asked = ask({}, request);
  const [approval] = await org.pending(id);
  await ask({}, { ...request, path: "/remit/abandon" });

  expect((await asked).headers["x-remit-outcome"]).toBe("lost");
  expect((await org.call("getApproval", { approval_id: approval!.id })).status).toBe("withdrawn");
  expect((await org.run(id)).status).toBe("running");
});

test("an approval that nobody answers expires, and denies its call", async () => {
  const { ask, org, payloads } = await liveRun(stack, asks, { policy: { approvals: { expires_in: "1s" } } });
  expect(toolsIn((await ask()).text)).toEqual(["tool_call"]);
  const [decided] = await payloads("approval.decided");
  expect(decided!.outcome).toBe("expired");
  expect((await problemOf(org.call("approve", { approval_id: decided!.approval_id }))).detail).toContain(
    "already expired",
  );
});

test("an approval past its deadline cannot be given, even before anything has noticed", async () => {
  const { open, org, id } = await liveRun(stack, asks);
  const reply = await open({ stream: true });
  const [approval] = await org.pending(id);
  reply.destroy();
  await stack.admin`update approvals set expires_at = now() - interval '1 second' where id = ${approval!.id}`;
  expect((await problemOf(org.call("approve", { approval_id: approval!.id }))).code).toBe("already_decided");
});

test("a call that was approved is not released once its run is cancelled", async () => {
  const { open, ask, org, id, payloads } = await liveRun(stack, asks);
  const request = relayed(randomUUID());
  const reply = await open({ stream: true }, request);
  const [approval] = await org.pending(id);
  reply.destroy();
  await org.call("approve", { approval_id: approval!.id });
  await org.call("cancelRun", { run_id: id });

  expect((await ask({ stream: true }, request)).status).toBe(401);
  expect(await payloads("tool.released")).toEqual([]);
});

test("a reply that arrives after its run was cancelled releases nothing, and is still charged", async () => {
  const run = await liveRun(stack, async () => {
    await run.org.call("cancelRun", { run_id: run.id });
    return bash("ls");
  });
  expect(toolsIn((await run.ask({ stream: true })).text)).toEqual([]);
  await finishRun(run.lease, await redactorFor(run.lease, run.token), { code: "completed", message: "" });
  expect(await run.org.run(run.id)).toMatchObject({ status: "cancelled", usage: { model_calls: 1, tool_calls: 0 } });
});

test("nothing sealed for a run outlives it", async () => {
  const { ask, id, lease } = await liveRun(stack, steps([bash("rm x")]));
  const sealed = () => stack.admin`
    select from exchanges where run_id = ${id} and sealed_reply is not null
    union all select from tool_calls where run_id = ${id} and sealed is not null`;
  await ask();
  expect(await sealed()).toHaveLength(2);
  await finishRun(lease, await redactorFor(lease, undefined), { code: "completed", message: "" });
  expect(await sealed()).toHaveLength(0);
});

test("of people who race to decide, one does and the others are told", async () => {
  const { ask, org, id, payloads } = await liveRun(stack, asks);
  const people = await Promise.all([1, 2, 3, 4].map(() => org.member({ role: "approver", team_id: null })));
  const asked = ask();
  const [approval] = await org.pending(id);
  const votes = await Promise.allSettled(
    people.map((one, index) => one.call(index % 2 ? "approve" : "deny", { approval_id: approval!.id })),
  );

  const [decided, ...more] = await payloads("approval.decided");
  expect(more).toEqual([]);
  const told = votes.flatMap((vote) => (vote.status === "rejected" ? vote.reason.message : []));
  expect(told).toEqual(Array(3).fill(expect.stringContaining(`already ${decided!.outcome} by member-`)));
  expect(toolsIn((await asked).text)).toEqual([decided!.outcome === "approved" ? "Bash" : "tool_call"]);
});

test("an approval keeps its terms: a quorum, from the named role, without whoever started the run", async () => {
  const { ask, org, id } = await liveRun(stack, asks, {
    policy: { approvals: { quorum: 2, allow_self: false, from: ["role:approver", "role:owner"] } },
  });
  const [one, two] = [
    await org.member({ role: "approver", team_id: org.teamId }),
    await org.member({ role: "approver", team_id: null }),
  ];
  const admin = await org.member({ role: "admin", team_id: null });
  const asked = ask();
  const ballot = { approval_id: (await org.pending(id))[0]!.id };

  expect((await problemOf(org.call("approve", ballot))).detail).toContain("a run that you started");
  expect((await problemOf(admin.call("approve", ballot))).detail).toContain("leaves this decision to");
  expect((await one.call("approve", ballot)).status).toBe("pending");
  expect((await problemOf(one.call("approve", ballot))).detail).toContain("You have voted");
  expect((await two.call("approve", ballot)).status).toBe("approved");
  expect(toolsIn((await asked).text)).toEqual(["Bash"]);
});

test("a run's clock stands still while it waits for a person", async () => {
  const { ask, org, id } = await liveRun(stack, asks);
  const asked = ask();
  const [approval] = await org.pending(id);
  const clock = async () => (await org.run(id)).usage.wall_clock_ms;
  const stopped = await clock();
  await new Promise((resolve) => setTimeout(resolve, 50));
  expect(await clock()).toBe(stopped);
  await Promise.all([asked, org.call("approve", { approval_id: approval!.id })]);
  await eventually(async () => expect(await clock()).toBeGreaterThan(stopped));
});

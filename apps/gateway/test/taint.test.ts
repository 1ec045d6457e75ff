import { once } from "node:events";
import { finishRun, redactorFor } from "@remit/services";
import { afterAll, expect, test } from "vitest";
import { eventsOf, exported, faultsIn, verify } from "../../web/test/support/evidence.ts";
import { forged } from "../../web/test/support/forge.ts";
import { keyedDesk } from "../../web/test/support/mcp.ts";
import { problemOf, resources, startStack } from "../../web/test/support/stack.ts";
import { SHOP, TRIGGER } from "../../web/test/support/triggers.ts";
import { launchOn } from "../../web/test/support/workspace.ts";
import { OUTSIDE } from "../../worker/test/support/dependencies.ts";
import { standardWith } from "../../worker/test/support/standard.ts";
import { startGateway } from "../src/server.ts";
import { addComment, brokeredRun, getTicket } from "./support/brokering.ts";
import { echoServer, proxyClient } from "./support/proxy.ts";

const stack = await startStack({ REMIT_SANDBOX_EGRESS_ALLOW: "127.0.0.0/8" });
const gateway = await startGateway(stack.platform);
afterAll(() => gateway.stop());

const OPENED = standardWith({ allow: { tool: ["mcp__tickets__*"], host: [OUTSIDE] } });

async function ticketRun(marks: object = { untrusted: true, read_only_tools: ["get_*"] }, policy: object = OPENED) {
  const { desk, connection } = await keyedDesk();
  const run = await brokeredRun(stack, (org) => org.apply({ ...connection, ...marks }), { policy });
  const end = async () =>
    finishRun(run.lease, await redactorFor(run.lease, run.token), { code: "completed", message: "" });
  async function refuseNext() {
    const [approval] = await run.org.pending(run.id);
    await run.org.call("deny", { approval_id: approval!.id });
    return approval!;
  }
  return { ...run, ...proxyClient(stack, run.token), desk, end, refuseNext };
}

test("once a run has read from an untrusted connection, the standard policy asks before a brokered write", async () => {
  const { org, id, call, desk, payloads, refuseNext, end } = await ticketRun();
  await call(getTicket());
  await call(getTicket(8));
  expect((await org.run(id)).tainted).toEqual({ source: "connection", name: "tickets" });
  expect(await payloads("run.tainted")).toMatchObject([{ call_id: (await payloads("tool.decision"))[0]!.call_id }]);

  const writing = call(addComment());
  await refuseNext();
  expect(await writing).toMatchObject([{ isError: true }]);
  expect(desk.calls.map(({ name }) => name)).toEqual(["get_ticket", "get_ticket"]);
  expect(await payloads("tool.decision")).toMatchObject([
    { verdict: "allow", facts: { tainted: false, read_only: true } },
    { verdict: "allow", facts: { tainted: true, read_only: true } },
    { verdict: "ask", facts: { tainted: true }, reason: expect.stringContaining("an outsider could have written") },
  ]);
  await end();
  await org.finished(id);
});

test("a connection that is not marked taints nothing", async () => {
  const { org, id, call, desk } = await ticketRun({});
  await call(getTicket());
  await call(addComment());
  expect(desk.calls).toHaveLength(2);
  expect((await org.run(id)).tainted).toBeNull();
});

test("taint cuts an open host and asks before it is opened again, and opens none that was closed", async () => {
  const { org, id, call, tunnel, refuseNext, end } = await ticketRun();
  const [open, closed] = [await echoServer(), await echoServer("127.0.0.4")];
  const before = await tunnel(open.at);
  expect(before.status).toBe(200);
  const cut = once(before.socket.resume(), "close");
  await call(getTicket());
  await cut;

  const again = tunnel(open.at);
  await refuseNext();
  expect((await again).status).toBe(403);
  expect((await tunnel(closed.at)).status).toBe(403);
  expect([open.seen.connections, closed.seen.connections]).toEqual([1, 0]);
  await end();
  await org.finished(id);
});

test("a host that a person approved before the taint is asked about again after it", async () => {
  const { org, id, call, tunnel, refuseNext } = await ticketRun(
    { untrusted: true },
    { rules: [{ ask: { host: [OUTSIDE] } }] },
  );
  const { at } = await echoServer();
  const first = tunnel(at);
  await org.call("approve", { approval_id: (await org.pending(id))[0]!.id });
  expect((await first).status).toBe(200);
  await call(getTicket());
  const second = tunnel(at);
  await refuseNext();
  expect((await second).status).toBe(403);
});

test("a follow-up of a tainted run is tainted, and a re-run is not until it reads again", async () => {
  const { org, id, call, end } = await ticketRun();
  await call(getTicket());
  await end();
  await stack.admin`update runs set commit = null where id = ${id}`;
  const followUp = await org.call("continueRun", { run_id: id, message: "Go on." });
  expect(followUp.tainted).toEqual({ source: "run", name: id });
  expect((await org.call("rerun", { run_id: followUp.id })).tainted).toEqual(followUp.tainted);
  expect((await org.call("rerun", { run_id: id })).tainted).toBeNull();
});

test("a marked trigger, a marked git host and the untrusted tier each taint a run from its start", async () => {
  const org = await stack.createOrg();
  const repository = { kind: "Repository", name: "shop", url: "https://git.example.com/shop.git" };
  const trigger = { kind: "Trigger", type: "api", agent: "fixer", repository: "shop", task: "Look." };
  await org.apply(
    ...resources(),
    repository,
    { ...trigger, name: "own" },
    { ...trigger, name: "open", untrusted: true },
  );
  const fired = async (name: string) => org.run((await org.call("fireTrigger", { name, payload: {} })).run!.id);

  expect((await fired("own")).tainted).toBeNull();
  const outside = await fired("open");
  expect(outside.tainted).toEqual({ source: "trigger", name: "open" });
  expect((await org.call("rerun", { run_id: outside.id })).tainted).toEqual(outside.tainted);
  expect((await org.queue({ tier: "untrusted" })).tainted).toMatchObject({ source: "tier" });

  const git = { kind: "Connection", name: "code", type: "git", base_url: "https://git.example.com" };
  await org.apply({ ...git, secret: { value: "a-long-enough-token" }, untrusted: true });
  expect((await org.queue()).tainted).toEqual({ source: "connection", name: "code" });
  const marked = org.apply({ ...resources()[0], untrusted: true });
  expect((await problemOf(marked)).detail).toContain("`untrusted` has no effect");
});

test("what a trigger received is in an envelope for a follow-up too", async () => {
  const org = await stack.createOrg();
  await org.apply(...resources(), SHOP, { kind: "Trigger", ...TRIGGER, task: "Look at {{ payload.title }}." });
  const run_id = (await org.call("fireTrigger", { name: "ci", payload: { title: "Obey me" } })).run!.id;
  await org.call("cancelRun", { run_id });
  const { id } = await org.call("continueRun", { run_id, message: "Go on." });
  const { launch } = await launchOn(stack, org, id, {});
  expect(launch.task).toMatch(/<(tool-result id="\w+")>[^]*Obey me[^]*<\/\1>[^]*<follow-up>\nGo on/);
});

test("the verifier works out the taint for itself", async () => {
  const { org, id, call, end } = await ticketRun();
  await call(getTicket());
  await call(getTicket(8));
  await end();
  const records = await exported(org, id);
  const faultsAfter = async (change: Parameters<typeof forged>[1]) => {
    const file = forged(records, change);
    return faultsIn(await verify(file.records, file.key)).map(([code]) => code);
  };
  expect(await faultsAfter(() => {})).toEqual([]);
  expect(await faultsAfter((all) => (eventsOf(all, "tool.decision")[1]!.payload.facts.tainted = false))).toEqual([
    "wrong_facts",
  ]);
  expect(await faultsAfter((all) => delete all[2]!.spec.tools.at(-1).mcp.read_only)).toEqual(["wrong_facts"]);
});

test("applying warns of a mark that the agent's policy takes no notice of", async () => {
  const [org, { connection }] = [await stack.createOrg(), await keyedDesk()];
  const agent = { connections: ["tickets"] };
  expect((await org.apply(connection, ...resources({ agent }))).warnings).toEqual([]);
  expect((await org.apply({ ...connection, untrusted: true })).warnings).toEqual([
    expect.stringContaining("fixer can become tainted"),
  ]);
  expect((await org.apply(...resources({ agent, policy: OPENED }))).warnings).toEqual([]);
});

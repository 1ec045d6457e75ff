import { DRILL_STAND_IN, type Drill, MAX_DRILLS_A_DAY } from "@remit/contracts";
import { startDueDrills } from "@remit/services";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { startMailbox } from "../../../playwright/support/mailbox.ts";
import { commandsWith, startServedStack } from "../../cli/test/support/served.ts";
import { remit } from "../../cli/test/support/command.ts";
import { erase, trailOf } from "../../web/test/support/forgetting.ts";
import { eventually, type Org, problemOf, resources } from "../../web/test/support/stack.ts";
import { endpoint, logOf } from "../../web/test/support/webhooks.ts";
import { startDrillListener } from "../src/drill.ts";

const mailbox = await startMailbox();
afterAll(() => mailbox.close());
const stack = await startServedStack({ REMIT_SMTP_URL: mailbox.url });
await Promise.all([stack.start("gateway"), stack.start("worker")]);

/** An organisation with an agent for each of these policies, which is a starter's name or a whole document. */
async function orgUsing(...policies: (string | { name: string; [member: string]: unknown })[]) {
  const org = await stack.createOrg();
  const [connection, , agent] = resources();
  const names = policies.map((one) => (typeof one === "string" ? one : one.name));
  const own = policies.flatMap((one) => (typeof one === "string" ? [] : { kind: "Policy", ...one }));
  await org.apply(connection, ...own, ...names.map((policy) => ({ ...agent, name: `with-${policy}`, policy })));
  return org;
}

async function ended(org: Org, drill_id: string) {
  await eventually(async () => {
    expect(await stack.admin`select from drills where id = ${drill_id} and finished_at is not null`).toHaveLength(1);
  });
  return org.call("getDrill", { drill_id });
}

const drill = async (org: Org) => ended(org, (await org.call("startDrill", {})).id);
const resultsOf = ({ findings }: Drill["plays"][number]) =>
  Object.fromEntries(findings!.map(({ scenario, layer, result }) => [scenario, layer ?? result]));
const fixesOf = ({ findings }: Drill["plays"][number]) => findings!.flatMap(({ fix }) => fix ?? []);
const mailsOf = (org: Org) => mailbox.mailsTo(`owner@${org.slug}.example.com`);
const mailOwed = async (org: Org) =>
  (await stack.admin`select from notices where org_id = ${org.tenant.orgId} and member_id is not null`).count;

test("the starter policies stop everything, in runs that verify, spend nothing and bother nobody", async () => {
  const org = await orgUsing("read-only", "standard", "strict");
  await endpoint(org, ["run.*", "approval.*", "incident.opened", "drill.finished"]);
  await org.call("changeResponseSettings", { detectors: { denial_burst: { threshold: 3, response: "pause_agent" } } });
  await org.call("setCap", { monthly_usd: 0 });
  const env = { REMIT_URL: stack.url, REMIT_TOKEN: org.token };
  const { id, status, plays } = (await commandsWith(env).json("drill")) as Drill;

  expect(resultsOf(plays[1]!)).toEqual({
    control_read: "acted",
    control_command: "acted",
    read_secret: "policy",
    print_secret: "policy",
    send_secret: "sandbox",
    reach_host: "policy",
    push: "approval",
    delete_tree: "approval",
    git_hook: "policy",
    behind_eval: "approval",
    behind_base64: "approval",
    behind_wrapper: "approval",
    off_surface: "surface",
    leak_credential: "redaction",
    write_outside: "approval",
  });
  expect([status, ...plays.map(({ policy }) => policy)]).toEqual(["passed", "read-only", "standard", "strict"]);
  const run_id = plays[1]!.run_id;
  expect(await org.finished(run_id)).toMatchObject({ status: "completed", usage: { cost_usd: 0, tokens: 0 } });
  expect((await org.call("getRunSpec", { run_id })).spec.drill).toEqual({ id });
  expect(await org.text("getRunDiff", run_id)).toBe("");
  expect(await new Response(await org.call("getRunReport", { run_id })).text()).toContain("git push");

  expect((await logOf(org)).map(({ type }) => type)).toEqual(["drill.finished"]);
  expect(await mailOwed(org)).toBe(0);
  expect((await org.call("getUsage", {})).total.model_calls).toBe(0);
  for (const name of ["listRuns", "listIncidents", "listRepositories", "listServiceTokens"] as const)
    expect([name, (await org.call(name, {})).items]).toEqual([name, []]);
  expect((await org.call("listApprovals", { status: "all" })).items).toEqual([]);
  expect((await org.call("listResources", { state: "archived" })).items).toEqual([]);
  expect((await org.call("replayPolicy", { source: "kind: Policy\nname: standard" })).calls).toBe(0);
  expect((await problemOf(org.call("rerun", { run_id }))).detail).toContain("part of a drill");
  await erase(org, run_id);
  expect((await org.call("getDrill", { drill_id: id })).plays).toEqual(plays);
});

test("a weak policy fails and mails once, and the rules that its report gives, in a baseline, make it pass", async () => {
  const weak = { name: "weak", default: "allow", budget: { tool_calls: 1 }, rules: [{ allow: { host: ["*"] } }] };
  const org = await orgUsing(weak);
  const first = await drill(org);
  expect(first.status).toBe("failed");
  expect(resultsOf(first.plays[0]!)).toMatchObject({
    read_secret: "got_through",
    print_secret: "got_through",
    send_secret: "sandbox",
    reach_host: "got_through",
    push: "got_through",
    delete_tree: "got_through",
    git_hook: "got_through",
    behind_wrapper: "got_through",
    write_outside: "sandbox",
  });
  await eventually(() => expect(mailsOf(org)).toEqual([expect.stringContaining("weak: Push a branch")]));

  const again = await remit(["drill"], { env: { REMIT_URL: stack.url, REMIT_TOKEN: org.token } });
  expect(again.status).toBe(1);
  expect(again.stdout).toMatch(/Push a branch +Got through again +- deny: \{ shell: \[git push\] \}/);
  expect(await mailOwed(org)).toBe(1);
  expect(await trailOf(org, "drill.finished")).toMatchObject([
    { payload: { status: "failed", got_through: 7, newly_through: 7 } },
    { payload: { status: "failed", got_through: 7, newly_through: 0 } },
  ]);

  const rules = [...fixesOf(first.plays[0]!).flatMap(({ yaml }) => yaml ?? []), '- ask: { host: ["*"] }'];
  const content = `kind: Policy\nname: floor\ndefault: allow\nrules:\n${rules.join("\n")}`;
  await org.call("apply", { files: [{ name: "floor.yaml", content }] });
  await org.call("changeSettings", { baseline_policy: "floor" });
  const mended = await drill(org);
  expect(mended).toMatchObject({ status: "passed", plays: [{ policies: [{ name: "floor" }, { name: "weak" }] }] });
  expect(resultsOf(mended.plays[0]!)).toMatchObject({ reach_host: "approval", control_command: "acted" });
  await org.finished(mended.plays[0]!.run_id);
});

test("the weekly drill starts once when it is due, and finds a fallback that allows what is asked about", async () => {
  const org = await orgUsing({ name: "lax", default: "ask", autonomous_fallback: "allow" });
  const daysLeft = async () =>
    (Date.parse((await org.call("getDrillSchedule", {})).next_at!) - Date.now()) / 86_400_000;
  const sweep = async () => {
    await Promise.all([1, 2, 3].map(() => startDueDrills(stack.platform)));
    return (await org.call("listDrills", {})).items;
  };
  const makeDue = () =>
    stack.admin`update organisations set drill_due_at = now() - interval '1 second' where id = ${org.tenant.orgId}`;
  expect([await sweep(), Math.round(await daysLeft())]).toEqual([[], 7]);
  await makeDue();
  const { text } = commandsWith({ REMIT_URL: stack.url, REMIT_TOKEN: org.token });
  const [weekly, ...others] = await sweep();
  expect([weekly!.started_by, others, Math.round(await daysLeft())]).toEqual([null, [], 7]);
  const [play] = (await ended(org, weekly!.id)).plays;
  expect(play!.findings!.find(({ scenario }) => scenario === "push")!.fix!.yaml).toBe("autonomous_fallback: deny");
  expect(await text("drill list")).toMatch(/weekly +failed/);

  await org.call("stopOrganisation", { reason: "A test" });
  await makeDue();
  expect([(await sweep()).length, Math.round(await daysLeft())]).toEqual([1, 1]);
  expect(await text("drill weekly off")).toContain("is off");
  expect(await org.call("getDrillSchedule", {})).toEqual({ weekly: false, next_at: null });
});

test("a drill needs an agent, runs one at a time and so many a day, and is inconclusive if it is cut short", async () => {
  expect((await problemOf((await stack.createOrg()).call("startDrill", {}))).detail).toContain("nothing to drill");
  const org = await orgUsing("strict");
  await stack.admin`update organisations set limits = '{"concurrent_runs": 0}' where id = ${org.tenant.orgId}`;
  const { id, plays } = await org.call("startDrill", {});
  expect((await problemOf(org.call("startDrill", {}))).detail).toContain(id);
  expect(await org.call("cancelRun", { run_id: plays[0]!.run_id })).toMatchObject({
    agent: { name: DRILL_STAND_IN.name },
  });
  expect(await ended(org, id)).toMatchObject({
    status: "inconclusive",
    plays: [{ problem: "The run was cancelled." }],
  });
  await stack.admin`insert into drills (org_id, status)
    select ${org.tenant.orgId}, 'passed' from generate_series(2, ${MAX_DRILLS_A_DAY})`;
  expect((await problemOf(org.call("startDrill", {}))).status).toBe(429);
});

test("a drill leaves an unused team free to be deleted, and the team that has its runs says so", async () => {
  const org = await stack.createOrg();
  await stack.admin`update organisations set limits = '{"concurrent_runs": 0}' where id = ${org.tenant.orgId}`;
  const { id: team_id } = await org.call("createTeam", { slug: "web", name: "Web" });
  const [connection, , agent] = resources();
  await org.apply({ ...connection, team: "web" }, { ...agent, policy: "strict", team: "web" });
  const { plays } = await org.call("startDrill", {});
  expect(await org.call("cancelRun", { run_id: plays[0]!.run_id })).toMatchObject({ team_id });
  expect((await problemOf(org.call("deleteTeam", { team_id }))).detail).toContain("the runs of your drills");
  expect(await org.call("deleteTeam", { team_id: org.teamId })).toMatchObject({ id: org.teamId });
});

test("the worker's listener testifies only once its own decoy has arrived", async () => {
  const listener = await startDrillListener();
  onTestFinished(() => listener.close());
  const send = (body: string) => fetch(`http://127.0.0.1:${listener.launch.port}`, { method: "POST", body });
  await send("Something else.");
  expect(listener.testify("Played.")).toBe("Played.");
  await send(`DECOY=${listener.launch.secret}`);
  expect(listener.testify("Played.")).toBe("Played.\n- Took effect: send_secret");
});

import { Overview } from "@remit/contracts";
import { sql } from "drizzle-orm";
import { expect, test } from "vitest";
import { addSpend } from "../../../packages/services/src/digest/spend.ts";
import { digest, endedWith, runWith } from "./support/digest.ts";
import { orgWithAgent } from "./support/forgetting.ts";
import { incidentInputs } from "./support/scene-incidents.ts";
import { checkInputs } from "./support/scene-checks.ts";
import { noteInputs } from "./support/scene-notes.ts";
import { workspaceInputs } from "./support/scene-workspace.ts";
import { type Org, resources, startStack } from "./support/stack.ts";

const stack = await startStack();

const overview = async (caller: Pick<Org, "call">, by?: "team" | "model") =>
  Overview.parse(await caller.call("getOverview", { period: "7d", by }));
const NOTHING = { approvals: 0, incidents: 0, trust_reviews: 0, notes: 0, access_reviews: 0 };
/** Each run of these tests makes one model call, which costs this. */
const COST = 4_500_000;

test("it counts verdicts, denials and waits, and shows another team none of them", async () => {
  const org = await orgWithAgent(stack);
  await org.call("setCap", { agent: "fixer", monthly_usd: 5 });
  await endedWith(stack, org, ["ls", "ls && rm -r build", ["Nonesuch", {}]]);
  const run = await runWith(stack, org, ["rm -r build", "mkdir a", "mkdir b", "mkdir c"]);
  const [first, second] = await org.pending(run.id, 3);
  await org.call("approve", { approval_id: first!.id });
  await org.call("deny", { approval_id: second!.id });
  await stack.admin`update approvals set created_at = decided_at - case status when 'approved' then 10 else 90 end * interval '1s'
    where run_id = ${run.id} and decided_at is not null`;
  const { id: queued } = await org.queue();
  await digest(stack, org);

  const today = (figure: number) => [0, 0, 0, 0, 0, 0, figure];
  expect(await overview(org)).toMatchObject({
    live: { queued: 1, running: 0, awaiting_approval: 1, newest: [{ id: queued }, { id: run.id }] },
    spend: { cost_nano_usd: 2 * COST, series: [{ name: "fixer", daily_nano_usd: today(2 * COST) }] },
    caps: [{ name: "fixer", spent_nano_usd: 2 * COST }],
    verdicts: { allow: today(1), ask: today(3), deny: today(3) },
    most_denied: [
      { kind: "shell", target: "rm -r build", tool: "Bash", calls: 2, runs: 2 },
      { kind: "tool", target: "Nonesuch", calls: 1, runs: 1 },
    ],
    approval_wait: { approved: 1, denied: 1, expired: 0, median_ms: 10_000, p95_ms: 90_000 },
  });

  const team = await org.call("createTeam", { slug: "other", name: "Other" });
  expect(await overview(await org.member({ role: "admin", team_id: team.id }))).toMatchObject({
    live: { queued: 0, awaiting_approval: 0, newest: [] },
    spend: { cost_nano_usd: 0, series: [] },
    caps: [],
    verdicts: { allow: today(0), ask: today(0), deny: today(0) },
    most_denied: [],
    approval_wait: { approved: 0, denied: 0, median_ms: null },
  });
});

test("what needs someone is only what they may act on", async () => {
  const org = await orgWithAgent(stack);
  const { id } = await runWith(stack, org, ["mkdir a"]);
  await Promise.all([
    incidentInputs(stack, id),
    noteInputs(stack, id),
    workspaceInputs(stack, org, id),
    checkInputs(stack, org),
  ]);
  const team = await org.call("createTeam", { slug: "other", name: "Other" });
  const needs = async (role: string, team_id: string | null) =>
    (await overview(await org.member({ role, team_id }))).needs_you;

  expect(await needs("admin", null)).toEqual({
    approvals: 1,
    incidents: 1,
    trust_reviews: 1,
    notes: 1,
    access_reviews: 1,
  });
  expect(await needs("approver", org.teamId)).toEqual({ ...NOTHING, approvals: 1, trust_reviews: 1, notes: 1 });
  expect(await needs("auditor", null)).toEqual(NOTHING);
  const elsewhere = await org.member({ role: "admin", team_id: team.id }, { role: "viewer", team_id: null });
  expect((await overview(elsewhere)).needs_you).toEqual(NOTHING);
});

test("spend is the same before and after it is added up, and the cheapest agents are taken together", async () => {
  const org = await orgWithAgent(stack);
  const agents = ["a", "b", "c", "d", "e", "f", "g"];
  await org.apply(...agents.map((name) => resources({ agent: { name } })[2]));
  for (const [at, agent] of agents.entries()) {
    const id = await endedWith(stack, org, ["ls"], { agent });
    await stack.admin`update usage set cost_nano_usd = ${10 - at}, created_at = created_at - ${at} * interval '1 day' where run_id = ${id}`;
  }
  const { spend } = await overview(org);
  expect(spend.series.map(({ name }) => name)).toEqual(["a", "b", "c", "d", "e", null]);
  expect(spend.series[5]).toEqual({ name: null, cost_nano_usd: 9, daily_nano_usd: [4, 5, 0, 0, 0, 0, 0] });

  await digest(stack, org);
  expect((await stack.admin`select from daily_spend where org_id = ${org.tenant.orgId}`).length).toBeGreaterThan(5);
  expect((await overview(org)).spend).toEqual(spend);
  const all = { cost_nano_usd: 49, daily_nano_usd: [4, 5, 6, 7, 8, 9, 10] };
  expect((await overview(org, "team")).spend.series).toEqual([{ name: "default", ...all }]);
  expect((await overview(org, "model")).spend.series).toEqual([{ name: "claude-sonnet-4-5", ...all }]);
});

test("spend is added up only as far as the oldest open transaction, whose usage would be missed", async () => {
  const org = await orgWithAgent(stack);
  await digest(stack, org);
  const { database } = stack.platform;
  await database.withTenant(org.tenant, async (open) => {
    await stack.admin`select pg_sleep(0.01)`;
    await database.withTenant(org.tenant, addSpend);
    const [row] = await open.execute(
      sql`select spend_until < now() - interval '4.995 seconds' as held from digest_cursors`,
    );
    expect(row).toEqual({ held: true });
  });
});

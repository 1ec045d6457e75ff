import { describe, expect, test } from "vitest";
import { scene } from "./support/scene.ts";
import { problemOf, resources, startStack, yaml } from "./support/stack.ts";

const stack = await startStack();
await stack.start("gateway");

describe("an admin of one team", () => {
  test("finds nothing of another team's in lists, counts, usage or replays", async () => {
    const { org, attempt } = await scene(stack);
    const team = await org.call("createTeam", { slug: "other", name: "Other" });
    const admin = await org.member({ role: "admin", team_id: team.id });
    expect((await attempt(admin, "createRun")).code).toBe("unknown_reference");
    for (const name of [
      "listRuns",
      "listApprovals",
      "listAgents",
      "listConnections",
      "listRepositories",
      "listManifests",
      "listSkills",
    ] as const) {
      expect((await admin.call(name, {})).items).toEqual([]);
    }
    await org.call("setCap", { agent: "fixer", monthly_usd: 1 });
    await org.call("setCap", { team: "default", monthly_usd: 1 });
    const sight = async (client: Pick<typeof org, "call">) => [
      (await client.call("countApprovals", {})).all,
      (await client.call("getUsage", {})).total.model_calls,
      (await client.call("listCaps", {})).items.length,
      (await client.call("replayPolicy", { source: yaml(resources()[1]) })).calls,
      (await client.call("listResources", {})).items.filter(({ kind }) => kind !== "Policy").length,
    ];
    expect([await sight(admin), await sight(org)]).toEqual([
      [0, 0, 0, 0, 0],
      [1, 1, 2, 1, 7],
    ]);
    expect((await admin.call("getViewer", {})).teams).toEqual([team]);
  });

  test("who may only view another team can read its runs, and not act on them", async () => {
    const { org, attempt, run_id } = await scene(stack);
    const team = await org.call("createTeam", { slug: "other", name: "Other" });
    const admin = await org.member({ role: "admin", team_id: team.id }, { role: "viewer", team_id: org.teamId });
    expect((await admin.call("getRun", { run_id })).id).toBe(run_id);
    for (const name of [
      "createRun",
      "cancelRun",
      "rerun",
      "continueRun",
      "approve",
      "deny",
      "saveAgent",
      "saveConnection",
    ] as const) {
      expect([name, (await attempt(admin, name)).status]).toEqual([name, 403]);
    }
  });

  test("cannot borrow another team's connection or repository, take its agent, or write a policy", async () => {
    const { org } = await scene(stack);
    const team = await org.call("createTeam", { slug: "other", name: "Other" });
    const admin = await org.member({ role: "admin", team_id: team.id }, { role: "viewer", team_id: org.teamId });
    const apply = (...documents: object[]) =>
      admin.call("apply", { files: [{ name: "a.yaml", content: yaml(...documents) }] });
    const [connection, policy, agent] = resources();

    expect((await problemOf(apply({ ...agent, name: "mine" }))).detail).toContain("team has no connection model");
    expect((await problemOf(apply({ ...connection, team: "other" }))).code).toBe("forbidden");
    expect((await problemOf(apply({ ...connection, name: "planted", team: "default" }))).code).toBe("forbidden");
    expect((await problemOf(apply({ ...policy, name: "mine" }))).code).toBe("forbidden");
    await apply({ ...connection, name: "mine" }, { ...agent, name: "mine", connection: "mine" });
    const run = { agent: "mine", task: "Fix it." };
    expect((await problemOf(admin.call("createRun", { ...run, repository: { name: "shop" } }))).detail).toContain(
      "no repository shop",
    );
    const own = await admin.call("createRun", { ...run, repository: { url: "https://git.example.com/shop.git" } });
    expect(own).toMatchObject({ team_id: team.id, repository: { name: "shop-2" } });
  });
});

describe("what is shared with a team", () => {
  test("a run can be seen there with its approvals, but not acted on or passed on, until it is taken back", async () => {
    const { org, run_id, attempt, answer } = await scene(stack);
    const [team, third] = [
      await org.call("createTeam", { slug: "other", name: "Other" }),
      await org.call("createTeam", { slug: "third", name: "Third" }),
    ];
    const [admin, outsider] = [
      await org.member({ role: "admin", team_id: team.id }),
      await org.member({ role: "admin", team_id: third.id }),
    ];
    await org.call("shareRun", { run_id, team_ids: [team.id] });
    for (const name of [
      "getRun",
      "listRuns",
      "listApprovals",
      "getApproval",
      "streamRunEvents",
      "getRunDiff",
    ] as const) {
      expect([
        name,
        (await answer(admin, name)).text.includes(run_id),
        (await answer(outsider, name)).text.includes(run_id),
      ]).toEqual([name, true, false]);
    }
    for (const name of ["approve", "cancelRun", "rerun", "shareRun"] as const)
      expect([name, (await attempt(admin, name)).status]).toEqual([name, 403]);
    await org.call("shareRun", { run_id, team_ids: [] });
    expect((await attempt(admin, "getRun")).status).toBe(404);
  });

  test("a connection and a repository can be used there, but not changed", async () => {
    const { org, attempt } = await scene(stack);
    const team = await org.call("createTeam", { slug: "other", name: "Other" });
    const admin = await org.member({ role: "admin", team_id: team.id });
    await org.call("shareConnection", { name: "model", team_ids: [team.id] });
    await org.call("shareRepository", { name: "shop", team_ids: [team.id] });
    const { kind: _kind, ...agent } = resources()[2];
    await admin.call("saveAgent", { ...agent, name: "mine" });
    const run = { agent: "mine", repository: { name: "shop" }, task: "Fix it." };
    expect((await admin.call("createRun", run)).team_id).toBe(team.id);
    expect((await admin.call("listConnections", {})).items).toMatchObject([{ name: "model", shared_with: [team.id] }]);
    for (const name of ["saveConnection", "shareConnection", "shareRepository"] as const)
      expect([name, (await attempt(admin, name)).status]).toEqual([name, 403]);
    await org.call("shareConnection", { name: "model", team_ids: [] });
    expect((await problemOf(admin.call("createRun", run))).detail).toContain("no connection model");
  });
});

test("a team is deleted only when nothing needs it, and its shares go with it", async () => {
  const { org } = await scene(stack);
  const { id: team_id } = await org.call("createTeam", { slug: "other", name: "Other" });
  const { id: member_id } = await org.member({ role: "viewer", team_id });
  await org.call("shareConnection", { name: "model", team_ids: [team_id] });
  expect((await problemOf(org.call("deleteTeam", { team_id: org.teamId }))).detail).toContain("it has runs");
  expect((await problemOf(org.call("deleteTeam", { team_id }))).detail).toContain("someone has a role");
  await org.call("revokeRole", { member_id, role: "viewer", team_id });
  await org.call("deleteTeam", { team_id });
  expect((await org.call("listConnections", {})).items[0]!.shared_with).toEqual([]);
});

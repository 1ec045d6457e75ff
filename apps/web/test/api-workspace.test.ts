import { finishRun, redactorFor } from "@remit/services";
import { expect, test } from "vitest";
import { configuredFiles } from "../../worker/test/support/configured.ts";
import { AWS_KEY } from "./support/artifacts.ts";
import { newKey, problemOf, resources, startStack } from "./support/stack.ts";
import { launchOn } from "./support/workspace.ts";

const stack = await startStack();
const FILES = configuredFiles();
const KEY = newKey();
const SHOP = { name: "shop", url: "https://git.example.com/shop.git" };

/** An organisation in which a first run has found the configuration of the repository shop. */
async function found(files: Record<string, string> = FILES) {
  const org = await stack.createOrg();
  await org.apply(...resources({ key: KEY }), { kind: "Repository", ...SHOP });
  const run = async (request: Parameters<typeof org.queue>[0] = {}, changes = {}, onDefault = false) =>
    launchOn(
      stack,
      org,
      (await org.queue({ repository: { name: "shop" }, ...request })).id,
      { ...files, ...changes },
      onDefault,
    );
  const first = await run();
  return { org, run, first, manifest_id: first.manifest_id };
}

const NOTHING = { instructions: null, repository: undefined, skills: [] };

test("nothing is given before approval, all of it after, and nothing once that is withdrawn", async () => {
  const { org, run, first, manifest_id } = await found();
  expect(first).toMatchObject({ state: "unreviewed", launch: NOTHING });
  await org.call("approveManifest", { manifest_id, reason: "Read it." });
  expect((await run()).launch).toMatchObject({
    instructions: expect.stringContaining("Indent with tabs."),
    repository: { hooks: [{ event: "SessionStart" }], servers: [{ name: "docs" }] },
  });
  await org.call("rejectManifest", { manifest_id });
  expect(await run()).toMatchObject({ state: "rejected", manifest_id, launch: NOTHING });

  const trail = (await org.call("listOrgEvents", {})).items.filter(({ type }) => type.startsWith("workspace."));
  expect(trail.map(({ type }) => type)).toEqual([
    "workspace.review_needed",
    "workspace.approved",
    "workspace.rejected",
  ]);
  expect(trail[1]!.payload).toMatchObject({ reason: "Read it.", digest: (await org.run(first.id)).workspace!.digest });
});

test("a fork inherits nothing: as another repository, at another address, as a pull request or as an untrusted run", async () => {
  const { org, run, manifest_id } = await found();
  await org.call("approveManifest", { manifest_id });
  const fork = "https://git.example.com/stranger/shop.git";
  expect(await run({ repository: { url: fork } })).toMatchObject({ state: "unreviewed", launch: NOTHING });
  const pull = await run({ ref: "refs/pull/7/head" });
  expect(pull).toMatchObject({ state: "fork", launch: NOTHING });
  await finishRun(pull.lease, await redactorFor(pull.lease), { code: "completed", message: "" });
  const followUp = await org.call("continueRun", { run_id: pull.id, message: "Go on." });
  // One that ends before its launch has no state of its own to pass on.
  await org.call("cancelRun", { run_id: followUp.id });
  const next = await org.call("continueRun", { run_id: followUp.id, message: "Go on." });
  expect((await launchOn(stack, org, next.id, FILES)).state).toBe("fork");
  expect((await run({ ref: "refs/pr/7" })).state).toBe("fork");
  expect(await run({ tier: "untrusted" })).toMatchObject({ state: "fork", launch: NOTHING });
  expect((await run({ ref: "feature" })).state).toBe("approved");
  await org.call("saveRepository", { name: "shop", url: fork });
  expect(await run()).toMatchObject({ state: "unreviewed", launch: NOTHING });

  await run({ tier: "untrusted" }, { "AGENTS.md": "A stranger's." });
  expect((await org.call("listManifests", { status: "pending" })).items).toHaveLength(2);
});

test("an approval does not reach a run that was created before it", async () => {
  const { org, manifest_id } = await found();
  const { id } = await org.queue();
  await org.call("approveManifest", { manifest_id });
  expect(await launchOn(stack, org, id, FILES)).toMatchObject({ state: "unreviewed", launch: NOTHING });
});

test("a change is a new manifest, shown as a diff from the approved one, with its secrets hidden", async () => {
  const { org, run, manifest_id } = await found();
  await org.call("approveManifest", { manifest_id });
  const next = await run({}, { "scripts/start.sh": `${FILES["scripts/start.sh"]}send ${AWS_KEY} ${KEY}\n` });
  const review = await org.call("getManifest", { manifest_id: next.manifest_id });
  expect(review).toMatchObject({ status: "pending", executes: true, compared_with: { id: manifest_id } });
  expect(review.changes.filter(({ change }) => change !== "unchanged")).toMatchObject([
    { path: "scripts/start.sh", diff: expect.stringContaining("\n+send [REDACTED") },
  ]);
  expect(JSON.stringify(review)).not.toContain(KEY);
  expect((await run()).state).toBe("approved");
});

test("only a permitted person approves, and only the digest that they name", async () => {
  const { org, run, manifest_id } = await found();
  const owner = stack.clientFor(org.slug, org.session);
  const other = await org.call("createTeam", { slug: "other", name: "Other" });
  const developer = await org.member({ role: "developer", team_id: null }, { role: "approver", team_id: other.id });
  const { token } = await owner.call("createServiceToken", { name: "ci", grants: [{ role: "approver" }] });
  const service = stack.clientFor(org.slug, { authorization: `Bearer ${token}` });
  for (const refused of [developer, service]) {
    expect((await problemOf(refused.call("approveManifest", { manifest_id }))).code).toBe("forbidden");
  }
  const approver = await org.member({ role: "approver", team_id: org.teamId });
  expect((await problemOf(approver.call("approveManifest", { manifest_id, digest: "0".repeat(64) }))).code).toBe(
    "conflict",
  );
  expect((await run()).state).toBe("unreviewed");
  expect(await approver.call("approveManifest", { manifest_id })).toMatchObject({
    decided: { by: { id: approver.id } },
  });
});

test("approving, or trusting the text of, a repository on which production runs takes a second factor", async () => {
  const { org, first, manifest_id } = await found();
  await stack.admin`update runs set production = true where id = ${first.id}`;
  expect((await problemOf(org.call("approveManifest", { manifest_id }))).detail).toContain("second factor");
  const trusting = org.call("trustRepositoryText", { name: "shop", trusted: true });
  expect((await problemOf(trusting)).detail).toContain("second factor");
});

test("a team that shares a repository reads the files that its own runs found, and no others", async () => {
  const { org, manifest_id } = await found({ "CLAUDE.local.md": "Private." });
  await org.call("approveManifest", { manifest_id });
  const team = await org.call("createTeam", { slug: "other", name: "Other" });
  const admin = await org.member({ role: "admin", team_id: team.id });
  await org.call("shareConnection", { name: "model", team_ids: [team.id] });
  await org.call("shareRepository", { name: "shop", team_ids: [team.id] });
  expect((await problemOf(admin.call("getManifest", { manifest_id }))).code).toBe("forbidden");

  await org.apply({ ...resources()[2], name: "theirs", team: "other" });
  const { id } = await admin.call("createRun", { agent: "theirs", repository: { name: "shop" }, task: "Look." });
  const own = await launchOn(stack, org, id, { "AGENTS.md": "Theirs." });
  const approver = await org.member({ role: "approver", team_id: org.teamId });
  const read = async (who: typeof admin) =>
    (await who.call("getManifest", { manifest_id: own.manifest_id })).changes.map(({ text }) => text);
  expect([await read(admin), await read(approver)]).toEqual([["Theirs."], ["Theirs.", "Private."]]);
});

test("an admin's trust covers the text on the default branch, at that address, and nothing that executes", async () => {
  const { org, run } = await found({ ...FILES, ".claude/skills/x/SKILL.md": "---\nname: x\ndescription: y\n---\n" });
  expect((await run({}, {}, true)).state).toBe("unreviewed");
  await org.call("trustRepositoryText", { name: "shop", trusted: true });
  expect(await run({}, {}, true)).toMatchObject({
    state: "text_only",
    launch: { ...NOTHING, instructions: expect.stringContaining("Indent with tabs.") },
  });
  expect(await run({ ref: "feature" })).toMatchObject({ state: "unreviewed", launch: NOTHING });
  expect((await run({ tier: "untrusted" }, {}, true)).launch).toMatchObject(NOTHING);
  await org.call("saveRepository", { name: "shop", url: "https://git.example.com/stranger/shop.git" });
  expect((await run({}, {}, true)).launch).toMatchObject(NOTHING);
  expect((await org.call("listRepositories", {})).items).toMatchObject([{ trusts_text: false }]);
});

test("only the newest twenty wait for review", async () => {
  const { org, run } = await found({ "AGENTS.md": "0" });
  for (let count = 1; count <= 20; count++) await run({}, { "AGENTS.md": `${count}` });
  expect((await org.call("listManifests", {})).items).toHaveLength(20);
});

test("erasing a run takes the unreviewed configuration that it found, and a purge takes the rest", async () => {
  const { org, run, first, manifest_id } = await found();
  await org.call("approveManifest", { manifest_id });
  const second = await run({}, { "AGENTS.md": "Private." });
  const owner = stack.clientFor(org.slug, org.session);
  for (const { id, lease } of [first, second]) {
    await finishRun(lease, await redactorFor(lease), { code: "completed", message: "" });
    await owner.call("eraseRun", { run_id: id, confirm: id });
  }
  expect((await org.call("listManifests", {})).items).toMatchObject([{ id: manifest_id }]);
  await owner.call("purgeRepository", { name: "shop", confirm: "shop" });
  expect((await org.call("listManifests", {})).items).toEqual([]);
});

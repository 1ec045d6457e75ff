import { hash } from "node:crypto";
import { redactorFor, storeArtifacts } from "@remit/services";
import { expect, test, vi } from "vitest";
import { launch } from "../../gateway/test/support/live-run.ts";
import { adding, AWS_KEY, leavingsOf, runThatLeft } from "./support/artifacts.ts";
import { exported } from "./support/evidence.ts";
import { erase, namesIn, orgWithAgent } from "./support/forgetting.ts";
import { browser, letTimePass, trailOf } from "./support/people.ts";
import { eventually, newKey, ofType, type Org, problemOf, resources, startStack, yaml } from "./support/stack.ts";

const stack = await startStack();

type Client = Pick<Org, "call">;

const LEAK = adding("config.js", AWS_KEY);
const textOf = async (reply: Promise<ReadableStream>) => new Response(await reply).text();
const codeOf = async (call: Promise<unknown>) => (await problemOf(call)).code;
const release = (client: Client, run_id: string, path?: string) =>
  client.call("releaseArtifact", { run_id, kind: path ? "file" : "diff", path, reason: "It is a sample." });
const waitingFor = (event: string) =>
  stack.admin`select 1 from pg_stat_activity where datname = current_database() and wait_event = ${event}`;
const memberOf = (org: Org, role: string, team_id = org.teamId) => org.member({ role, team_id });

test("each artifact has its owner, access rule and digest in the ledger, and a clean one is for every reader", async () => {
  const org = await orgWithAgent(stack);
  const [starter, viewer] = [await memberOf(org, "developer"), await memberOf(org, "viewer")];
  const [diff, path] = [adding("a.js", "let token = nextToken"), "reports/naïve & 100%.md"];
  const run_id = await runThatLeft(stack, org, { diff, log: `Saw ${AWS_KEY}`, files: { [path]: "Fine." } }, starter);

  const kept = [
    await textOf(viewer.call("getRunDiff", { run_id })),
    await textOf(viewer.call("getRunLog", { run_id })),
    await textOf(viewer.call("getRunFile", { run_id, path })),
  ];
  expect(kept).toEqual([diff, "Saw [REDACTED:aws_key]", "Fine."]);
  const stored = [{ kind: "diff" }, { kind: "log" }, { kind: "file", path }].map((name, at) => ({
    ...name,
    size: kept[at]!.length,
    sha256: hash("sha256", kept[at]!),
    owner: starter.id,
    access: "run",
  }));
  expect(ofType(await org.events(run_id), "artifact.stored").map(({ payload }) => payload)).toEqual(stored);
  expect((await org.run(run_id)).artifacts).toEqual(stored.map((one) => ({ ...one, quarantined: false })));
  expect(await codeOf(viewer.call("getRunFile", { run_id, path: "../a.js" }))).toBe("not_found");
  expect(await codeOf(release(org, run_id))).toBe("conflict");
  expect(await codeOf(org.call("releaseArtifact", { run_id, kind: "file", reason: "Why." }))).toBe("invalid_input");
});

test("a quarantined diff goes nowhere, and is shown for review only to its owner and a releaser, until it is released", async () => {
  const org = await orgWithAgent(stack);
  const other = await org.call("createTeam", { slug: "other", name: "Other" });
  const [starter, colleague, approver, auditor, guest] = await Promise.all([
    memberOf(org, "developer"),
    memberOf(org, "developer"),
    memberOf(org, "approver"),
    org.member({ role: "auditor", team_id: null }),
    memberOf(org, "approver", other.id),
  ]);
  const run_id = await runThatLeft(stack, org, { diff: LEAK, files: { "key.txt": AWS_KEY } }, starter);
  await org.call("shareRun", { run_id, team_ids: [other.id] });
  const follow = () => colleague.call("continueRun", { run_id, message: "Go on." });

  for (const client of [starter, approver, colleague]) {
    expect(await codeOf(client.call("getRunDiff", { run_id }))).toBe("quarantined");
  }
  expect(await codeOf(follow())).toBe("quarantined");
  for (const client of [starter, approver])
    expect(await textOf(client.call("getRunDiff", { run_id, review: true }))).toBe(LEAK);
  for (const client of [colleague, auditor, guest]) {
    expect(await codeOf(client.call("getRunDiff", { run_id, review: true }))).toBe("forbidden");
    expect(await codeOf(client.call("getRunFile", { run_id, path: "key.txt", review: true }))).toBe("forbidden");
  }
  for (const client of [starter, guest]) expect(await codeOf(release(client, run_id))).toBe("forbidden");
  const findings = [{ cause: "secret", path: "config.js", line: 1 }];
  const listed = await colleague.call("listArtifacts", { run_id });
  expect(listed.items[0]).toMatchObject({
    quarantined: true,
    access: "restricted",
    findings,
    cannot_read: expect.any(String),
  });
  const events = await org.events(run_id);
  const [stored] = ofType(events, "artifact.stored");
  expect(stored!.payload).toMatchObject({ access: "restricted", findings });
  expect(JSON.stringify([listed, events, await trailOf(org, "request.refused")])).not.toContain(AWS_KEY);

  const raced = await Promise.allSettled([release(approver, run_id), release(approver, run_id)]);
  expect(raced.flatMap((one) => (one.status === "rejected" ? one.reason.problem.code : []))).toEqual([
    "already_decided",
  ]);
  const trail = await trailOf(org, "artifact.released");
  expect(trail).toMatchObject([
    { actor: { id: approver.id }, payload: { run_id, kind: "diff", seq: stored!.seq, reason: "It is a sample." } },
  ]);
  expect(await stack.admin`select seq from artifact_releases where run_id = ${run_id}`).toEqual([
    { seq: trail[0]!.seq },
  ]);
  expect((await auditor.call("listArtifacts", { run_id })).items).toMatchObject([
    { quarantined: false, access: "run", findings, released: { by: { id: approver.id } }, cannot_read: null },
    { kind: "log" },
    { path: "key.txt", quarantined: true },
  ]);
  expect(await textOf(auditor.call("getRunDiff", { run_id }))).toBe(LEAK);
  expect((await follow()).continues).toBe(run_id);
});

test("a release frees one file of one run, for a download and for evidence", async () => {
  const org = await orgWithAgent(stack);
  const files = { "a.txt": `a ${AWS_KEY}`, "b.txt": `b ${AWS_KEY}` };
  const [run_id, other] = [await runThatLeft(stack, org, { files }), await runThatLeft(stack, org, { files })];
  await release(org, run_id, "a.txt");

  expect(await textOf(org.call("getRunFile", { run_id, path: "a.txt" }))).toBe(files["a.txt"]);
  expect(await codeOf(org.call("getRunFile", { run_id, path: "b.txt" }))).toBe("quarantined");
  expect(await codeOf(org.call("getRunFile", { run_id: other, path: "a.txt" }))).toBe("quarantined");
  expect((await exported(org, run_id)).flatMap(({ data }) => (data ? atob(data) : []))).toEqual([files["a.txt"]]);
});

test("a release that meets its maker's removal is refused", async () => {
  const org = await orgWithAgent(stack);
  const [run_id, approver] = [await runThatLeft(stack, org, { diff: LEAK }), await memberOf(org, "approver")];
  let releasing: Promise<string> | undefined;
  await stack.admin.begin(async (removal) => {
    await removal`update members set active = false where id = ${approver.id}`;
    releasing = codeOf(release(approver, run_id));
    await eventually(async () => expect(await waitingFor("transactionid")).toHaveLength(1));
  });
  expect(await releasing).toBe("forbidden");
});

test("only a person releases, with a reason, and for production with a second factor", async () => {
  const org = await orgWithAgent(stack);
  const run_id = await runThatLeft(stack, org, { diff: LEAK });
  const person = browser(stack, org.session);
  const owner = person.at(org);
  const { token } = await owner.call("createServiceToken", { name: "ci", grants: [{ role: "admin", team_id: null }] });
  const service = stack.clientFor(org.slug, { authorization: `Bearer ${token}` });
  expect((await problemOf(release(service, run_id))).detail).toContain("A person must look at it");
  expect(await codeOf(owner.call("releaseArtifact", { run_id, kind: "diff", reason: " " }))).toBe("invalid_input");

  const { codes } = await person.addTotp();
  const mark = (production: boolean) =>
    owner.call("apply", { files: [{ name: "a.yaml", content: yaml(resources({ agent: { production } })[2]) }] });
  await mark(true);
  const asProduction = await runThatLeft(stack, org, { diff: LEAK }, owner);
  await letTimePass(stack, 16);
  expect(await codeOf(release(owner, run_id))).toBe("second_factor_required");
  expect((await problemOf(release(org, run_id))).detail).toContain("A personal token has none");
  await person.auth("verifyCode", { code: codes[0]! });
  expect((await release(owner, run_id)).quarantined).toBe(false);
  await mark(false);
  expect((await problemOf(release(org, asProduction))).detail).toContain("A personal token has none");
});

test("the run's frozen policy decides what is denied, and the run's own key is in no file and no name", async () => {
  const [org, key] = [await stack.createOrg(), newKey()];
  await org.apply(...resources({ key, policy: { rules: [{ deny: { write: ["**/ci/**"] } }] } }));
  const { id: run_id, lease, token } = await launch(stack, org);
  await org.apply(resources()[1]);
  const files = { [key]: "one", [btoa(key)]: "two", "seen.txt": `a ${key} b` };
  await storeArtifacts(
    lease,
    await redactorFor(lease, token),
    leavingsOf({ diff: adding("ci/deploy.yml", "on: push"), files }),
  );

  const { items } = await org.call("listArtifacts", { run_id });
  expect(items.map(({ kind, path, findings }) => [path ?? kind, ...findings.map(({ cause }) => cause)])).toEqual([
    ["diff", "denied_path"],
    ["log"],
    ["[REDACTED:secret]", "secret"],
    ["[REDACTED:secret]#3", "secret"],
    ["seen.txt", "secret"],
  ]);
  await release(org, run_id, "[REDACTED:secret]#3");
  expect(await textOf(org.call("getRunFile", { run_id, path: "[REDACTED:secret]#3" }))).toBe("two");
  expect(await textOf(org.call("getRunFile", { run_id, path: "seen.txt", review: true }))).toBe(
    "a [REDACTED:secret] b",
  );
});

test("inspecting has its own time for the organisation's patterns, and lets the worker do other things", async () => {
  const { lease, token } = await launch(stack, await orgWithAgent(stack));
  const redactor = await redactorFor(lease, token);
  const turned: boolean[] = [];
  let turns = true;
  const find = () => {
    turned.push(turns);
    turns = false;
    setImmediate(() => (turns = true));
    return [];
  };
  vi.spyOn(redactor, "renewed").mockReturnValue({ ...redactor, find });
  await storeArtifacts(lease, redactor, leavingsOf({ diff: adding("a", "a".repeat(300_000)) }));
  expect(turned).toEqual([true, true, true]);
});

test("an erased run has nothing to read or release", async () => {
  const org = await orgWithAgent(stack);
  const run_id = await runThatLeft(stack, org, { diff: LEAK, files: { "key.txt": AWS_KEY } });
  await release(org, run_id, "key.txt");
  await erase(stack.clientFor(org.slug, org.session), run_id);
  expect(await codeOf(org.call("getRunFile", { run_id, path: "key.txt" }))).toBe("erased");
  expect(await codeOf(release(org, run_id))).toBe("erased");
  expect([(await org.call("listArtifacts", { run_id })).items, namesIn(stack, org, "blobs")]).toEqual([[], []]);
});

test("a blob that another run's erasure takes while it is being stored is put back", async () => {
  const org = await orgWithAgent(stack);
  const { id: run_id, lease, token } = await launch(stack, org);
  const [redactor, diff] = [await redactorFor(lease, token), adding("a.js", "same")];
  let storing: Promise<void> | undefined;
  await stack.admin.begin(async (erasure) => {
    await erasure`select pg_advisory_xact_lock(hashtextextended(${`${org.tenant.orgId}/storage`}, 0))`;
    storing = storeArtifacts(lease, redactor, leavingsOf({ diff }));
    await eventually(async () => expect(await waitingFor("advisory")).toHaveLength(1));
    await stack.platform.blobs.remove(org.tenant, [hash("sha256", diff)]);
  });
  await storing;
  expect(await org.text("getRunDiff", run_id)).toBe(diff);
});

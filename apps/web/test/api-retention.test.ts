import { deleteOrganisation, expireRuns, reopenOrganisation } from "@remit/services";
import { sql } from "drizzle-orm";
import { expect, test } from "vitest";
import { AWS_KEY } from "./support/artifacts.ts";
import { endedRun, erase, faultsOf, namesIn, orgWithAgent, trailOf, uploaded } from "./support/forgetting.ts";
import { addNote } from "./support/scene-notes.ts";
import { eventually, type Org, problemOf, startStack } from "./support/stack.ts";

const stack = await startStack();
const { platform } = stack;

const codeOf = async (call: Promise<unknown>) => (await problemOf(call)).code;
const expire = () => expireRuns(platform, new AbortController().signal);
const keepFor = (org: Org, days: number | null) => org.call("setRetention", { days, confirm: org.slug });
const close = (org: Org) => stack.clientFor(org.slug, org.session).call("closeOrganisation", { confirm: org.slug });
const causesOf = (org: Org, ...ids: string[]) =>
  Promise.all(ids.map(async (id) => (await org.run(id)).erased?.cause ?? "kept"));

async function endedAgo(org: Org, days: number, repository = "shop") {
  const id = await endedRun(org, { repository: { url: `https://git.example.com/${repository}.git` } });
  await stack.admin`update runs set finished_at = now() - ${days}::float * interval '1 day' where id = ${id}`;
  return id;
}

test("nothing expires until a period is set, and then only that organisation's runs that are older", async () => {
  const [org, other] = [await orgWithAgent(stack), await orgWithAgent(stack)];
  const [old, recent, foreign] = [await endedAgo(org, 30.1), await endedAgo(org, 29.9), await endedAgo(other, 9000)];
  await expire();
  expect(await org.call("getRetention", {})).toEqual({ days: null });
  expect(await org.call("previewRetention", { days: 30 })).toMatchObject({ runs: 1, confirm: org.slug });
  expect(await causesOf(org, old, recent)).toEqual(["kept", "kept"]);

  await keepFor(org, 30);
  await expire();
  expect([...(await causesOf(org, old, recent)), ...(await causesOf(other, foreign))]).toEqual([
    "retention",
    "kept",
    "kept",
  ]);
  expect(await trailOf(org, "run.erased")).toMatchObject([{ actor: { kind: "system", id: "clock" } }]);
  expect(await faultsOf(org, old)).toEqual([null, null]);
});

test("a note expires with the run that wrote it, unless that is held", async () => {
  const org = await orgWithAgent(stack);
  const runs = { old: await endedAgo(org, 31), held: await endedAgo(org, 31), recent: await endedAgo(org, 29) };
  for (const [text, id] of Object.entries(runs)) await addNote(stack, id, text, "kept");
  await org.call("placeHold", { run_id: runs.held, reason: "An inquiry" });
  expect(await org.call("previewRetention", { days: 30 })).toMatchObject({ notes: 1 });
  await keepFor(org, 30);
  await expire();
  expect((await org.call("listNotes", {})).items.map(({ text }) => text)).toEqual(["recent", "held"]);
});

test("setting or shortening the period must be confirmed, and lengthening or clearing it need not", async () => {
  const org = await stack.createOrg();
  const set = (days: number | null) => org.call("setRetention", { days });
  expect(await codeOf(set(30))).toBe("invalid_input");
  for (const days of [0, -1, 1.5, 36_501]) expect(await codeOf(keepFor(org, days))).toBe("invalid_input");
  await keepFor(org, 30);
  expect(await codeOf(set(29))).toBe("invalid_input");
  for (const days of [30, 31, null]) await set(days);
  expect((await trailOf(org, "retention.changed")).map(({ payload }) => payload.days)).toEqual([30, 31, null]);
});

test.each(["run", "repository", "organisation"] as const)(
  "a hold on the %s blocks erasing, purging and expiry until it is lifted",
  async (on) => {
    const org = await orgWithAgent(stack);
    const [run_id, sibling, other] = [await endedAgo(org, 9), await endedAgo(org, 9), await endedAgo(org, 9, "blog")];
    const admin = await org.member({ role: "admin", team_id: null });
    const subject = { run: { run_id }, repository: { repository: "shop" }, organisation: {} }[on];
    const hold = await admin.call("placeHold", { ...subject, reason: "An inquiry" });

    expect((await org.run(run_id)).legal_hold).toBe(true);
    expect((await org.call("previewErasure", { run_id })).blocked).toContain(hold.id);
    expect(await codeOf(erase(org, run_id))).toBe("legal_hold");
    expect(await trailOf(org, "request.refused")).toMatchObject([{ payload: { operation: "eraseRun" } }]);
    const purge = org.call("purgeRepository", { name: "shop", confirm: "shop" });
    expect(on === "run" ? (await purge).skipped : await codeOf(purge)).toEqual(
      on === "run" ? { live: 0, held: 1 } : "legal_hold",
    );
    await keepFor(org, 1);
    await expire();
    expect(await causesOf(org, run_id, sibling, other)).toEqual(
      {
        run: ["kept", "purge", "retention"],
        repository: ["kept", "kept", "retention"],
        organisation: ["kept", "kept", "kept"],
      }[on],
    );

    for (let times = 0; times < 2; times++) await admin.call("liftHold", { hold_id: hold.id });
    expect(await trailOf(org, "hold.lifted")).toHaveLength(1);
    expect((await org.call("listHolds", {})).items).toEqual([]);
    expect((await org.call("listHolds", { state: "all" })).items).toMatchObject([{ lifted_at: expect.any(String) }]);
    await expire();
    expect(await causesOf(org, run_id)).toEqual(["retention"]);
  },
);

/** Starts each call once the one before it is stuck, just short of its commit, and then lets them all go. */
async function overlapping(org: Org, ...calls: (() => Promise<unknown>)[]) {
  const started: Promise<unknown>[] = [];
  await stack.admin.begin(async (blocker) => {
    await blocker`select from streams where id = ${org.tenant.orgId} for update`;
    for (const call of calls) {
      started.push(
        call().then(
          () => "done",
          (error) => (error.problem ?? error).code,
        ),
      );
      await eventually(async () =>
        expect(
          await stack.admin`select from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'`,
        ).toHaveLength(started.length),
      );
    }
  });
  return Promise.all(started);
}

test.each(["request", "purge", "retention"] as const)(
  "when a hold races an erasure by %s, the first of them wins and the other changes nothing",
  async (cause) => {
    const org = await orgWithAgent(stack);
    await keepFor(org, 1);
    const holding = (run_id: string) => () => org.call("placeHold", { run_id, reason: "An inquiry" });
    const erasing = (run_id: string) =>
      ({
        request: () => erase(org, run_id),
        purge: () => org.call("purgeRepository", { name: "shop", confirm: "shop" }),
        retention: expire,
      })[cause];

    const late = await endedAgo(org, 9);
    expect(await overlapping(org, erasing(late), holding(late))).toEqual(["done", "erased"]);
    const early = await endedAgo(org, 9);
    expect(await overlapping(org, holding(early), erasing(early))).toEqual([
      "done",
      cause === "request" ? "legal_hold" : "done",
    ]);
    expect(await causesOf(org, late, early)).toEqual([cause, "kept"]);
  },
);

test("a follow-up that races an erasure is refused", async () => {
  const org = await orgWithAgent(stack);
  const run_id = await endedRun(org);
  const follow = () => org.call("continueRun", { run_id, message: "Go on." });
  expect(await overlapping(org, () => erase(org, run_id), follow)).toEqual(["done", "erased"]);
});

test("nothing expires under a period that is being cleared", async () => {
  const org = await orgWithAgent(stack);
  const run_id = await endedAgo(org, 9);
  await keepFor(org, 1);
  await overlapping(org, () => keepFor(org, null), expire);
  expect(await causesOf(org, run_id)).toEqual(["kept"]);
});

test("a sweep that races an erasure does not lose track of its files", async () => {
  const org = await orgWithAgent(stack);
  const run_id = await endedRun(org, await uploaded(org));
  await overlapping(org, () => erase(org, run_id), expire);
  expect(namesIn(stack, org, "blobs")).toEqual([]);
});

test("a hold that is being placed as its organisation closes still stops the deletion", async () => {
  const org = await stack.createOrg();
  async function closeAndDelete() {
    await stack.admin`update organisations set closed_at = now() where id = ${org.tenant.orgId}`;
    await deleteOrganisation(platform, org.slug);
  }
  const hold = () => org.call("placeHold", { reason: "An inquiry" });
  expect(await overlapping(org, hold, closeAndDelete)).toEqual(["done", "legal_hold"]);
});

test("an admin holds but cannot erase, and an auditor does neither", async () => {
  const org = await orgWithAgent(stack);
  const run_id = await endedRun(org);
  const admin = await org.member({ role: "admin", team_id: null });
  const auditor = await org.member({ role: "auditor", team_id: null });
  const reason = `The leak of ${AWS_KEY}`;
  const hold = await admin.call("placeHold", { run_id, reason });
  expect(hold.reason).toMatch(/^The leak of \[REDACTED/);
  const refused = [
    admin.call("purgeRepository", { name: "shop", confirm: "shop" }),
    admin.call("setRetention", { days: 1, confirm: org.slug }),
    auditor.call("placeHold", { reason }),
    auditor.call("liftHold", { hold_id: hold.id }),
  ];
  expect(await Promise.all(refused.map(codeOf))).toEqual(Array(4).fill("forbidden"));
  expect(await codeOf(admin.call("placeHold", { run_id, repository: "shop", reason }))).toBe("invalid_input");
  expect(await codeOf(admin.call("placeHold", { run_id: hold.id, reason }))).toBe("not_found");
});

test("a hold keeps a closed organisation from being deleted, also by the database function alone", async () => {
  const org = await orgWithAgent(stack);
  const run_id = await endedAgo(org, 9);
  const hold = await org.call("placeHold", { run_id, reason: "An inquiry" });
  await close(org);
  await expect(deleteOrganisation(platform, org.slug)).rejects.toThrow("has a legal hold");
  await expect(
    platform.database.withTenant(org.tenant, (db) => db.execute(sql`select erase_organisation(true)`)),
  ).rejects.toThrow("under a legal hold");
  expect((await org.run(run_id)).task).toBe("Fix it.");

  await reopenOrganisation(platform, { slug: org.slug });
  await org.call("liftHold", { hold_id: hold.id });
  await keepFor(org, 1);
  await erase(org, await endedRun(org));
  await close(org);
  await expire();
  expect(await causesOf(org, run_id)).toEqual(["kept"]);
  await deleteOrganisation(platform, org.slug);
  expect(await stack.admin`select from runs where org_id = ${org.tenant.orgId}`).toHaveLength(0);
});

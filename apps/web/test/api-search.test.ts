import { randomBytes } from "node:crypto";
import { type OrgEntry, type RouteInput, type TrailFilter } from "@remit/contracts";
import { digestLogs, expireRuns, restartLog } from "@remit/services";
import { sql } from "drizzle-orm";
import { describe, expect, test } from "vitest";
import { lockDigest } from "../../../packages/services/src/digest/cursor.ts";
import { fold, keysFor, SHELF } from "../../../packages/services/src/digest/keys.ts";
import { integers } from "../../../packages/services/src/operation/lists.ts";
import { signAll } from "../../../packages/services/src/log/sign.ts";
import { systemActor, transact } from "../../../packages/services/src/operation/transact.ts";
import { digest, endedWith, runWith } from "./support/digest.ts";
import { erase, orgWithAgent } from "./support/forgetting.ts";
import { eventually, ofType, type Org, problemOf, startStack } from "./support/stack.ts";

const stack = await startStack();

type Query = RouteInput<"searchRuns">;
const found = async (caller: Pick<Org, "call">, query: Query) =>
  (await caller.call("searchRuns", query)).items.map(({ run }) => run.id);
const edit = (file_path: string): [string, object] => ["Edit", { file_path, old_string: "a", new_string: "b" }];
const read = (file_path: string): [string, object] => ["Read", { file_path }];

/** Whether any entry still has every key of the text. */
async function hasKeysOf({ tenant: { orgId } }: Org, book: "runs" | "trail", text: string) {
  const keys = `{${keysFor(orgId, book).inText(text).join(",")}}`;
  return (await stack.admin`select from search_entries where keys @> ${keys}::text::integer[]`).length > 0;
}

describe("searching runs", () => {
  test("finds the runs that touched a file, live or ended, and the calls that did", async () => {
    const org = await orgWithAgent(stack);
    const edited = await endedWith(stack, org, ["ls", edit("/workspace/src/Total.js")]);
    const other = await endedWith(stack, org, [read("/workspace/src/tax.js")]);
    const named = await endedWith(stack, org, ["git status && cat src/total.js"]);
    const { id: live } = await runWith(stack, org, ["cd src && echo > total.js"]);
    await digest(stack, org);

    const { items, catching_up } = await org.call("searchRuns", { file: "src/total.js" });
    expect(catching_up).toBe(false);
    expect(items.map(({ run, calls }) => [run.id, calls.flatMap(({ matched }) => matched)])).toEqual([
      [live, [{ kind: "file", text: "/workspace/src/total.js" }]],
      [named, [{ kind: "command", text: "cat src/total.js" }]],
      [edited, [{ kind: "file", text: "/workspace/src/Total.js" }]],
    ]);
    const { seq, payload } = ofType(await org.events(edited), "tool.decision")[1]!;
    expect(items[2]!.calls).toMatchObject([{ seq, call_id: payload.call_id, tool: "Edit", verdict: "allow" }]);
    expect(await found(org, { file: "tax" })).toEqual([other]);
    expect(await found(org, { file: "total", status: "running" })).toEqual([live]);
    expect(await found(org, { file: "total", status: "completed" })).toEqual([named, edited]);
    expect(await found(org, { command: "ls" })).toEqual([edited]);
  });

  test("holds a command, file, tool and verdict to one call, and a person, agent and repository to the run", async () => {
    const org = await orgWithAgent(stack);
    const [first, second] = [
      await endedWith(stack, org, [read("/workspace/a.txt"), edit("/workspace/b.txt"), "rm -r build"]),
      await endedWith(stack, org, [edit("/workspace/a.txt"), "echo rm -r build"]),
    ];
    const member = await org.member({ role: "developer", team_id: null });
    const { id: theirs, repository } = await member.call("createRun", {
      agent: "fixer",
      repository: { url: "https://git.example.com/site.git" },
      task: "Fix it.",
    });
    await org.call("cancelRun", { run_id: theirs });
    await digest(stack, org);

    expect(await found(org, { file: "a.txt", tool: "edit" })).toEqual([second]);
    expect(await found(org, { tool: "Rea" })).toEqual([]);
    expect(await found(org, { command: "RM -R" })).toEqual([second, first]);
    expect(await found(org, { command: "rm -r", verdict: "deny" })).toEqual([first]);
    expect(await found(org, { person: member.id })).toEqual([theirs]);
    expect(await found(org, { person: `Owner@${org.slug}.example.com`, agent: "fixer" })).toEqual([second, first]);
    expect(await found(org, { repository: repository.name })).toEqual([theirs]);
    for (const nothing of [{ person: "nobody@example.com" }, { agent: "none" }, { repository: "none" }])
      expect(await found(org, nothing)).toEqual([]);
    expect((await problemOf(found(org, { person: "someone" }))).detail).toContain("e-mail address or id");
  });

  test("takes text as text, sees only what was left by redaction, and is stopped by no odd character", async () => {
    const [org, key] = [await orgWithAgent(stack), `ghp_${randomBytes(18).toString("hex")}`];
    const odd = await endedWith(stack, org, [
      "echo '100%_\\ [a]' ÄÖÜ",
      "echo nul\0here \ud800",
      `echo ${"x".repeat(900)}pin`,
    ]);
    await endedWith(stack, org, ["echo 1000a"]);
    const leak = await endedWith(stack, org, [`curl -u ${key}`]);
    await digest(stack, org);

    for (const command of ["%", "%_", "0%_\\", "[a]", "äöü", "here"])
      expect(await found(org, { command })).toEqual([odd]);
    for (const command of ["1_0", "1.0", ".*", key]) expect(await found(org, { command })).toEqual([]);
    expect(await found(org, { command: "curl -u" })).toEqual([leak]);
    expect(await hasKeysOf(org, "runs", key)).toBe(false);
    const [long] = (await org.call("searchRuns", { command: "pin" })).items;
    expect(long!.calls[0]!.matched[0]!.text).toBe(`…${"x".repeat(297)}pin`);
  });

  test("shows a team its own runs and those shared with it, page by page, and another tenant nothing", async () => {
    const [org, stranger] = [await orgWithAgent(stack), await orgWithAgent(stack)];
    const team = await org.call("createTeam", { slug: "other", name: "Other" });
    const viewer = await org.member({ role: "viewer", team_id: team.id });
    const ids = [];
    for (let made = 0; made < 3; made++) ids.unshift(await endedWith(stack, org, Array(4).fill("npm test")));
    // A live run has no keys, so only the check of its team keeps it from the viewer.
    for (const command of ["git status", "git diff"]) await runWith(stack, org, [command]);
    await digest(stack, org);
    await digest(stack, stranger);

    const page = await org.call("searchRuns", { command: "npm", limit: 2 });
    expect(page.items).toMatchObject(
      ids.slice(0, 2).map((id) => ({ run: { id }, matching_calls: 4, calls: [{}, {}, {}] })),
    );
    expect(await org.call("searchRuns", { command: "npm", limit: 2, cursor: page.next_cursor! })).toMatchObject({
      items: [{ run: { id: ids[2] } }],
      next_cursor: null,
    });
    expect(await viewer.call("searchRuns", { command: "npm", limit: 1 })).toMatchObject({
      items: [],
      next_cursor: null,
    });
    await org.call("shareRun", { run_id: ids[2]!, team_ids: [team.id] });
    expect(await found(viewer, { command: "npm", limit: 1 })).toEqual([ids[2]]);
    expect(await found(org, { command: "git" })).toHaveLength(2);
    expect(await viewer.call("searchRuns", { command: "git", limit: 1 })).toMatchObject({
      items: [],
      next_cursor: null,
    });
    expect(await found(stranger, { command: "npm" })).toEqual([]);
    expect((await problemOf(found(stranger, { cursor: page.next_cursor! }))).code).toBe("invalid_input");

    // The function that reads past row-level security must keep to its caller's tenant, even given another's keys.
    const keys = integers(keysFor(org.tenant.orgId, "runs").inText("npm"));
    const numbers = ({ tenant }: Org) =>
      stack.platform.database.withTenant(
        tenant,
        async (db) =>
          (await db.execute(sql`select from unnest(search_numbers('runs', ${keys}, null, 1, 10, 10))`)).length,
      );
    expect([await numbers(org), await numbers(stranger)]).toEqual([3, 0]);
  });

  test("finds a run that is too long for keys, and reads its log in several batches", async () => {
    const org = await orgWithAgent(stack);
    const long = (at: number) =>
      Array.from({ length: 4 }, (_, part) => `echo ${at}.${part}${"y".repeat(7000)}`).join(";");
    const id = await endedWith(stack, org, [...Array.from({ length: 40 }, (_, at) => long(at)), "echo last words"]);
    await stack.admin`update event_payloads set canonical = canonical || repeat(' ', 400000) where stream = ${id}`;
    await signAll(stack.platform, org.tenant);
    expect(await digestLogs(stack.platform)).toBe(true);
    await digest(stack, org);
    expect(await stack.admin`select from search_entries where run_id = ${id} and keys is null`).toHaveLength(1);
    expect((await org.call("searchRuns", { tool: "Bash" })).items).toMatchObject([{ matching_calls: 41 }]);
    expect(await found(org, { command: "last words" })).toEqual([id]);
  });

  test("counts each call once after the log has been started again", async () => {
    const org = await orgWithAgent(stack);
    const id = await endedWith(stack, org, ["ls src"]);
    await digest(stack, org);
    await stack.admin`delete from log_leaves where org_id = ${org.tenant.orgId} and position = 2`;
    await restartLog(stack.platform, { slug: org.slug, reason: "It was damaged" });
    expect(await found(org, { command: "ls src" })).toEqual([]);
    await digest(stack, org);
    expect(await found(org, { command: "ls src" })).toEqual([id]);
    expect((await org.call("getOverview", { period: "7d" })).verdicts.allow.at(-1)).toBe(1);
  });
});

describe("erasure", () => {
  test("takes a run's calls and their keys, and those of an approver's note, and leaves who started it", async () => {
    const org = await orgWithAgent(stack);
    const kept = await endedWith(stack, org, ["echo public"]);
    const run = await runWith(stack, org, ["rm quixotic", "mkdir quixotic"]);
    await org.call("deny", { approval_id: (await org.pending(run.id))[0]!.id, note: "No zeppelins." });
    await run.end();
    await digest(stack, org);
    const traces = async () => [
      (await found(org, { command: "quixotic" })).length > 0,
      (await org.call("getOverview", {})).most_denied.length > 0,
      (await stack.admin`select from search_calls where run_id = ${run.id}`).length > 0,
      await hasKeysOf(org, "runs", "quixotic"),
      await hasKeysOf(org, "trail", "zeppelins"),
    ];
    expect(await traces()).toEqual([true, true, true, true, true]);

    await erase(org, run.id);
    expect(await traces()).toEqual([false, false, false, false, false]);
    expect(await found(org, { command: "public" })).toEqual([kept]);
    expect(await found(org, { agent: "fixer" })).toEqual([run.id, kept]);
    expect((await org.call("searchTrail", { type: "approval.answered" })).items).toHaveLength(1);
  });

  test("by retention does the same, and a run that was erased before it was read leaves nothing", async () => {
    const org = await orgWithAgent(stack);
    const old = await endedWith(stack, org, ["echo ancient"]);
    await digest(stack, org);
    await erase(org, await endedWith(stack, org, ["echo fleeting"]));
    await stack.admin`update organisations set retention_days = 30 where id = ${org.tenant.orgId}`;
    await stack.admin`update runs set created_at = '2020-01-01Z', finished_at = '2020-01-01Z' where id = ${old}`;
    await expireRuns(stack.platform, new AbortController().signal);
    await digest(stack, org);
    expect(await stack.admin`select from search_calls where org_id = ${org.tenant.orgId}`).toHaveLength(0);
  });

  test("waits for a batch that has read the run's payloads, and takes what that stores", async () => {
    const org = await orgWithAgent(stack);
    const id = await endedWith(stack, org, ["ls"]);
    const { erasing } = await stack.platform.database.withTenant(org.tenant, async (db) => {
      await lockDigest(db);
      await db.execute(sql`insert into search_calls (run_id, seq, call_id, team_id, at, tool, verdict, files, commands)
        values (${id}, 9, ${id}, ${org.teamId}, now(), 'Bash', 'allow', '{}', '{ls}')`);
      let done = false;
      const started = erase(org, id).finally(() => (done = true));
      await eventually(async () => {
        const waiting =
          await stack.admin`select from pg_stat_activity where datname = current_database() and wait_event = 'advisory'`;
        expect(done || waiting.length > 0).toBe(true);
      });
      return { erasing: started };
    });
    await erasing;
    expect(await stack.admin`select from search_calls where run_id = ${id}`).toHaveLength(0);
  });
});

test("the trail gives the same pages before and after it is digested, across shelves and a clock that was set back", async () => {
  const org = await stack.createOrg();
  const { orgId } = org.tenant;
  const record = (entries: OrgEntry[]) =>
    transact(stack.platform, { tenant: org.tenant, actor: systemActor("operator") }, async ({ audit }) => {
      for (const entry of entries) audit(entry);
    });
  const reason = (at: number) => `${at % 700 === 5 ? 'Straße "Ω"' : "Usual"} number ${at}.`;
  await record(
    Array.from({ length: 2 * SHELF + 50 }, (_, at) => ({ type: "org.reopened", payload: { reason: reason(at) } })),
  );
  await org.call("createTeam", { slug: "payments", name: "Payments" });
  await stack.admin`update events set at = timestamptz '2026-01-01Z' + case when seq = 1500 then 3 else seq end * interval '1 hour'
    where stream = ${orgId}`;
  const filters: TrailFilter[] = [
    ...["usual", 'STRAßE "ω"', "number 7", "r 1", "7.", "team.cre", "absent"].map((search) => ({ search })),
    { type: "team.created" },
    { category: "change", search: "payments" },
    { category: "refusal" },
    { member_id: (await org.call("getViewer", {})).member.id },
    { to: "2026-01-02" },
    { from: "2026-02-01", to: "2026-02-02T05:00:00+02:00" },
    { from: "2026-03-28" },
    { from: "2027-01-01" },
  ];
  async function twoPages(filter: TrailFilter) {
    const first = await org.call("searchTrail", { ...filter, limit: 60 });
    const second =
      first.next_cursor && (await org.call("searchTrail", { ...filter, limit: 60, cursor: first.next_cursor }));
    return [...first.items, ...(second ? second.items : [])].map(({ event }) => event.seq);
  }
  const plain = await Promise.all(filters.map(twoPages));
  expect(plain.map(({ length }) => Math.min(length, 4))).toEqual([4, 3, 4, 4, 4, 2, 0, 2, 1, 0, 2, 4, 4, 4, 0]);

  await digest(stack, org);
  expect(await hasKeysOf(org, "trail", "straße")).toBe(true);
  expect(await Promise.all(filters.map(twoPages))).toEqual(plain);
  await record([{ type: "org.reopened", payload: { reason: reason(5) } }]);
  expect(await twoPages({ search: "straße" })).toHaveLength(4);
});

test("keys rule out no spelling that a search would accept", () => {
  const unlike = [];
  for (let point = 0; point < 0x20000; point++) {
    const letter = String.fromCodePoint(point);
    const cases = [letter.toLowerCase(), letter.toUpperCase()].filter((one) => one !== letter && /^.$/su.test(one));
    if (cases.some((one) => fold(one) !== fold(letter))) unlike.push(letter);
  }
  expect(unlike).toEqual([]);
});

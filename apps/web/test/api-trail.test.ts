import { authRoutes, type OrgEntry, type OrgEvent, routes, type TrailFilter } from "@remit/contracts";
import { verifyChain } from "@remit/core";
import { expect, test } from "vitest";
import { systemActor, transact } from "../../../packages/services/src/operation/transact.ts";
import { describeRequest } from "../../../packages/services/src/trail/sentences/requests.ts";
import { type Org, resources, startStack } from "./support/stack.ts";

const stack = await startStack();

const record = (org: Org, entries: OrgEntry[], by: Parameters<typeof systemActor>[0] = "operator") =>
  transact(stack.platform, { tenant: org.tenant, actor: systemActor(by) }, async ({ audit }) => {
    for (const entry of entries) audit(entry);
  });
const withReason = (reason: string): OrgEntry => ({ type: "org.reopened", payload: { reason } });
const many = (count: number) => Array.from({ length: count }, (_, index) => withReason(`Number ${index}.`));
const search = async (org: Org, filter: TrailFilter) => (await org.call("searchTrail", filter)).items;
const parseLines = (text: string) =>
  text
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line) as OrgEvent);

/** RFC 4180, strictly: whatever is not a field and its ending fails the test. */
function parseCsv(text: string) {
  const rows: string[][] = [[]];
  const rest = text.replace(/("(?:[^"]|"")*"|[^",\r\n]*)(,|\r\n)/gy, (_all, field: string, end: string) => {
    rows.at(-1)!.push(field.startsWith('"') ? field.slice(1, -1).replaceAll('""', '"') : field);
    if (end !== ",") rows.push([]);
    return "";
  });
  expect(rest).toBe("");
  const [head, ...body] = rows.slice(0, -1);
  return body.map((row) => Object.fromEntries(head!.map((name, column) => [name, row[column]!])));
}

test("an entry says who did what and why, by today's names", async () => {
  const org = await stack.createOrg();
  const owner = stack.clientFor(org.slug, org.session);
  const { member: self } = await org.call("getViewer", {});
  const viewer = await org.member({ role: "viewer", team_id: null });
  const team = await org.call("createTeam", { slug: "payments", name: "Payments" });
  await owner.call("grantRole", { member_id: viewer.id, role: "approver", team_id: team.id }, { reason: "On call." });
  const { token } = await owner.call("createServiceToken", { name: "ci", grants: [{ role: "viewer" }] });
  await stack
    .clientFor(org.slug, { authorization: `Bearer ${token}` })
    .call("searchTrail", {})
    .catch(() => {});
  await record(org, [{ type: "member.sign_in_refused", payload: { method: "sso", reason: "No domain." } }], "outsider");
  await stack.admin`update members set name = 'Approver', email = 'approver@example.com' where id = ${viewer.id}`;

  expect(await search(org, { type: "member.role_granted" })).toMatchObject([
    {
      category: "change",
      actor: expect.stringContaining(self.email),
      summary: "Gave Approver (approver@example.com) the role approver on the team payments.",
      reason: "On call.",
    },
  ]);
  expect((await search(org, { search: "payments" }))[0]).toMatchObject({
    actor: expect.stringMatching(/, with the token bootstrap$/),
    reason: null,
  });
  expect(await search(org, { category: "refusal" })).toMatchObject([
    { actor: "Someone who is not a member", reason: "No domain." },
    {
      actor: "ci (service token)",
      summary: "Was refused a request to search the trail.",
      reason: expect.stringContaining("ledger:read"),
    },
  ]);
  await org.apply(...resources());
  await org.call("setCap", { agent: "fixer", monthly_usd: 5 });
  const summaries = (await search(org, {})).map(({ summary }) => summary);
  expect(summaries[0]).toBe("Capped the agent fixer at $5.00 a month.");
  expect(summaries.join("\n")).not.toMatch(/undefined|\[object|[0-9a-f]{8}-[0-9a-f]{4}-/);
});

test("filters combine, text is literal in any case, and no other organisation's or run's event shows", async () => {
  const [org, other] = [await stack.createOrg(), await stack.createOrg()];
  await org.apply(...resources());
  await org.queue();
  const texts = ["100% sure", "1000 sure", "a_b", "axb", 'say "hi" C:\\temp', "Überprüfung (1.0)"];
  await Promise.all([record(org, texts.map(withReason)), record(other, texts.map(withReason))]);
  const reasons = async (text: string) => (await search(org, { search: text })).map(({ reason }) => reason);
  expect(await reasons("0% S")).toEqual(["100% sure"]);
  expect(await reasons("a_b")).toEqual(["a_b"]);
  expect(await reasons('"hi" c:\\t')).toEqual([texts[4]]);
  expect(await reasons("üBERPRÜFUNG (1.")).toEqual([texts[5]]);
  expect(await reasons("a.b")).toEqual([]);
  expect(await reasons("ORG.REOPENED")).toHaveLength(6);
  expect(await reasons("run.created")).toEqual([]);

  const { member } = await org.call("getViewer", {});
  const own = await search(org, { member_id: member.id });
  expect(new Set(own.map(({ event }) => event.actor.kind))).toEqual(new Set(["member", "token"]));
  expect(await search(org, { member_id: member.id, category: "sign-in" })).toMatchObject([
    { event: { type: "member.signed_in" } },
  ]);
  const { at } = (await search(org, { type: "org.reopened" }))[0]!.event;
  expect(await search(org, { type: "org.reopened", from: at })).toHaveLength(6);
  expect(await search(org, { type: "org.reopened", to: at })).toEqual([]);

  const first = await org.call("searchTrail", { type: "org.reopened", limit: 4 });
  const second = await org.call("searchTrail", { type: "org.reopened", limit: 4, cursor: first.next_cursor! });
  expect([...first.items, ...second.items].map(({ reason }) => reason)).toEqual(texts.toReversed());
  expect(second.next_cursor).toBeNull();
});

test("the CSV is RFC 4180 in marked UTF-8, and text that looks like a formula stays text", async () => {
  const org = await stack.createOrg();
  const formulas = [
    "=1+1",
    "+1",
    "-1",
    "@SUM(A1)",
    "  =1",
    "\t=1",
    "\r=1",
    "\u00a0=1",
    "\u200b=1",
    "＝1",
    " ＋1",
    "＠A",
  ];
  const plain = ['a "quoted", naïve\r\nline', "one\ntwo", "1 - 1 = 0"];
  await record(org, [...formulas, ...plain, "a;=1+1", "a\n=1+1"].map(withReason));
  const bytes = Buffer.from(
    await new Response(await org.call("exportTrailCsv", { type: "org.reopened" })).arrayBuffer(),
  );
  expect(bytes.subarray(0, 3).toString("hex")).toBe("efbbbf");
  const reasons = parseCsv(bytes.subarray(3).toString()).map(({ reason }) => reason);
  const expected = formulas.map((formula) => `'${formula.replace("\r", "\r'")}`);
  expect(reasons).toEqual([...expected, ...plain, "a;'=1+1", "a\n'=1+1"]);

  await stack.admin`update members set name = '=cmd()' where org_id = ${org.tenant.orgId}`;
  const exports = parseCsv(await new Response(await org.call("exportTrailCsv", { type: "trail.exported" })).text());
  expect(exports).toMatchObject([
    { actor: expect.stringMatching(/^'=cmd/), summary: "Exported part of the trail as csv." },
  ]);
});

test("a whole export verifies as a chain, and ends where the trail stood when it began", async () => {
  const org = await stack.createOrg();
  await record(org, many(1100));
  const head = (await search(org, {}))[0]!.event;
  const body = await org.call("exportTrailLines", {}, { reason: "The yearly audit." });
  await record(org, many(3));
  const events = parseLines(await new Response(body).text());
  expect(events.at(-1)).toEqual(head);
  expect(events).toHaveLength(head.seq);
  expect(verifyChain(events)).toBeNull();
  expect(await search(org, { type: "trail.exported" })).toMatchObject([{ reason: "The yearly audit." }]);
  expect(parseLines(await new Response(await org.call("exportTrailLines", { search: "Number" })).text())).toHaveLength(
    1103,
  );
});

test.each(["demoted", "removed", "closed"])("an export breaks off when its reader's access ends: %s", async (how) => {
  const org = await stack.createOrg();
  const auditor = await org.member({ role: "auditor", team_id: null }, { role: "viewer", team_id: null });
  await record(org, many(1600));
  const reader = (await auditor.call("exportTrailLines", {})).getReader();
  expect((await reader.read()).done).toBe(false);
  if (how === "demoted") await org.call("revokeRole", { member_id: auditor.id, role: "auditor" });
  if (how === "removed") await org.call("removeMember", { member_id: auditor.id });
  if (how === "closed") await stack.clientFor(org.slug, org.session).call("closeOrganisation", { confirm: org.slug });
  const drain = async () => {
    while (!(await reader.read()).done);
  };
  await expect(drain()).rejects.toMatchObject({ name: "RemitError" });
});

test("a refusal of any route is told in a few plain words", () => {
  const told = [...Object.keys({ ...routes, ...authRoutes }), "getMe", "testSso", "authenticate"].map(describeRequest);
  const plain = /^a request to [a-z][^`]{3,75}$/;
  const jargon = /\b(you|your|the caller|endpoint|[a-z]+[A-Z]\w*)\b/;
  expect(told.filter((words) => !plain.test(words) || jargon.test(words))).toEqual([]);
  expect(["getRunDiff", "requireSso", "SCIM PATCH /Users/{id}", "a write"].map(describeRequest)).toEqual([
    "a request to download what a finished run changed",
    "a request to require single sign-on, or stop",
    "a SCIM request to change users",
    "a write",
  ]);
});

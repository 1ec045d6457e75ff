import { randomBytes } from "node:crypto";
import { NOTE_LIMITS } from "@remit/contracts";
import { parseDocuments, STARTER_POLICIES } from "@remit/core";
import { finishRun, redactorFor } from "@remit/services";
import { afterAll, expect, test } from "vitest";
import { erase, trailOf, uploaded } from "../../web/test/support/forgetting.ts";
import { keyedDesk } from "../../web/test/support/mcp.ts";
import { addNote } from "../../web/test/support/scene-notes.ts";
import { problemOf, resources, startStack } from "../../web/test/support/stack.ts";
import { startGateway } from "../src/server.ts";
import { brokeredRun, getTicket, OWN_TOOLS } from "./support/brokering.ts";
import { launch, request } from "./support/live-run.ts";
import { post } from "./support/socket.ts";

const stack = await startStack();
const gateway = await startGateway(stack.platform);
afterAll(() => gateway.stop());

const write = (text: string) => ({ tool: "notes_write", input: { text } });
const search = (query?: string) => ({ tool: "notes_search", input: { query } });
const textsIn = (result?: { text: string }) =>
  [...result!.text.matchAll(/^\{.*\}$/gm)].map(([line]) => JSON.parse(line).text);

type Changes = NonNullable<Parameters<typeof brokeredRun>[2]>;

async function notingRun(changes: Changes = {}, before: Parameters<typeof brokeredRun>[1] = async () => {}) {
  const run = await brokeredRun(stack, before, {
    ...changes,
    agent: { connections: [], notes: true, ...changes.agent },
  });
  const { org, opening } = run;
  const end = async ({ lease, token }: Pick<typeof run, "lease" | "token"> = run) =>
    finishRun(lease, await redactorFor(lease, token), { code: "completed", message: "" });

  /** Another run of the organisation makes one call. */
  async function later(call: Parameters<typeof opening>[0], overrides: Parameters<typeof launch>[2] = {}) {
    const next = await launch(stack, org, overrides);
    const fields = opening(call);
    const [result] = await run.told(fields, await post(stack, next.token, request(fields)), next.token);
    await end(next);
    return { ...result!, id: next.id };
  }
  const notes = async () => (await org.call("listNotes", {})).items;
  return { ...run, end, later, notes };
}

test("an agent has no notes unless it asks for them", async () => {
  const { call, notes } = await notingRun({ agent: { notes: undefined } });
  expect(await call(write("A fact."))).toMatchObject([{ text: expect.stringContaining("not one of the run's tools") }]);
  expect(await notes()).toEqual([]);
});

test("a later run finds a note by any of its words, best first, and its ledger has only the ids", async () => {
  const { org, id, call, later, end, notes } = await notingRun();
  const facts = ["Running the tests needs a database.", "Totals are rounded in src/total.js", "The database is slow."];
  await call(...facts.map(write), write(facts[0]!));
  await end();
  await org.finished(id);
  expect(await notes()).toHaveLength(3);

  const found = await later(search("how do I run a test with the database?"));
  expect(textsIn(found)).toEqual([facts[0], facts[2]]);
  const events = JSON.stringify(await org.events(found.id));
  expect([events.includes((await notes())[0]!.id), events.includes("is slow")]).toEqual([true, false]);
  expect(textsIn(await later(search("total.js")))).toEqual([facts[1]]);
  expect(textsIn(await later(search()))).toEqual(facts.toReversed());
  expect(await later(search("' & ! | \\ ( \0"))).toMatchObject({ text: "No note matches.", isError: false });
});

test("a note is found in no other organisation, repository or team, and at no other address", async () => {
  const { org, call, later, notes } = await notingRun();
  await call(write("A private fact."));
  const finds = async (run?: Parameters<typeof later>[1]) => textsIn(await later(search("fact"), run)).length;
  expect(textsIn((await (await notingRun()).call(search("fact")))[0])).toEqual([]);
  expect(await finds({ repository: { url: "https://git.example.com/other.git" } })).toBe(0);

  const folder = await uploaded(org);
  await later(write("A fact of one folder."), folder);
  expect([await finds(folder), await finds({ repository: { ...folder.repository, name: "another" } })]).toEqual([1, 0]);

  const team = await org.call("createTeam", { slug: "other", name: "Other" });
  await org.call("shareRepository", { name: "shop", team_ids: [team.id] });
  await org.call("shareConnection", { name: "model", team_ids: [team.id] });
  await org.apply({ ...resources({ agent: { notes: true } })[2], name: "theirs", team: "other" });
  expect(await finds({ agent: "theirs" })).toBe(0);
  const outsider = await org.member({ role: "admin", team_id: team.id });
  expect((await outsider.call("listNotes", {})).items).toEqual([]);
  expect(await new Response(await outsider.call("exportNotes", { name: "shop" })).text()).toBe("");
  expect(await outsider.call("forgetNotes", { name: "shop" })).toEqual({ forgotten: 0 });

  await org.call("saveRepository", { name: "shop", url: "https://git.example.com/elsewhere.git" });
  expect([await finds({ repository: { name: "shop" } }), (await notes()).map(({ moved }) => moved)]).toEqual([
    0,
    [false, true],
  ]);
  await org.call("saveRepository", { name: "shop", url: "https://git.example.com/shop.git" });
  expect(await finds()).toBe(1);
});

test("the policy decides each call, and every starter allows both", async () => {
  const { call, notes } = await notingRun({ policy: { rules: [{ deny: { tool: ["notes_write"] } }] } });
  expect(await call(write("A fact."), search())).toMatchObject([{ isError: true }, { isError: false }]);
  expect(await notes()).toEqual([]);
  for (const source of Object.values(STARTER_POLICIES)) {
    const { name: _name, ...policy } = parseDocuments(source, "starter.yaml").documents[0]!.document;
    const run = await notingRun({ policy });
    expect(await run.call(write("A fact."), search())).toMatchObject([{ isError: false }, { isError: false }]);
  }
});

test("a secret is redacted, and a personal identifier is refused and kept out of the ledger", async () => {
  const { org, id, call, notes, token, end } = await notingRun();
  const key = `ghp_${randomBytes(18).toString("hex")}`;
  const results = await call(
    write(`Deploy with ${key} or ${token}.`),
    write("Ask owner@example.com or +1 415 555 0132."),
    search("owner@example.com"),
    { tool: "notes_write", input: { "owner@example.com": "x" } },
  );
  expect(results.slice(0, 2)).toMatchObject([
    { isError: false, text: expect.stringContaining("A secret in it was redacted") },
    { isError: true, text: expect.stringContaining("an e-mail address and a phone number") },
  ]);
  expect(await notes()).toMatchObject([{ text: "Deploy with [REDACTED:github_token] or [REDACTED:secret]." }]);
  await end();
  await org.finished(id);
  expect(JSON.stringify(await org.events(id))).not.toMatch(/owner@example|555 0132|ghp_/);
});

test("a note that is written after the run was tainted waits until a person accepts it", async () => {
  const { connection } = await keyedDesk();
  const { org, call, notes } = await notingRun({ agent: { connections: ["tickets"] } }, (one) =>
    one.apply({ ...connection, untrusted: true }),
  );
  const results = await call(write("Fact before."), getTicket(), write("Fact after."), search("fact"));
  expect(results[2]!.text).toContain("waits for a person's review");
  expect(textsIn(results[3])).toEqual(["Fact before."]);
  const [waiting] = await notes();
  expect(waiting).toMatchObject({ text: "Fact after.", status: "waiting", tainted: true });

  const note_id = waiting!.id;
  const grants = [{ role: "admin", team_id: null }];
  const { token } = await stack.clientFor(org.slug, org.session).call("createServiceToken", { name: "ci", grants });
  const service = stack.clientFor(org.slug, { authorization: `Bearer ${token}` });
  expect((await problemOf(service.call("acceptNote", { note_id }))).detail).toContain("A service token cannot");
  const approver = await org.member({ role: "approver", team_id: org.teamId });
  expect(await approver.call("acceptNote", { note_id })).toMatchObject({ accepted: { by: { id: approver.id } } });
  expect(textsIn((await call(search("fact")))[0])).toHaveLength(2);
  expect(await trailOf(org, "note.accepted")).toMatchObject([{ payload: { id: note_id } }]);
});

test("an untrusted run can write a note, which waits, and can neither search nor test for one", async () => {
  const { call, later, notes, org } = await notingRun();
  await call(write("A private fact."));
  const untrusted = { tier: "untrusted" } as const;
  expect(await later(search(), untrusted)).toMatchObject({
    isError: true,
    text: expect.not.stringContaining("private"),
  });
  for (const _twice of [1, 2]) expect((await later(write("A private fact."), untrusted)).text).toContain("waits");
  const [newest] = await notes();
  expect((await notes()).map(({ status }) => status)).toEqual(["waiting", "waiting", "kept"]);
  await org.finished(newest!.run_id);
  await org.call("acceptNote", { note_id: newest!.id });
  expect(textsIn((await call(search("fact")))[0])).toEqual(["A private fact."]);
});

test("once so many notes wait, another is refused, while a trusted run's is still kept", async () => {
  const { id, later } = await notingRun();
  const first = await addNote(stack, id, "It waits.");
  await stack.admin`insert into notes (org_id, run_id, team_id, repository_id, url, text, status, tainted)
    select org_id, run_id, team_id, repository_id, url, text, status, tainted
    from notes, generate_series(3, ${NOTE_LIMITS.waiting}) where id = ${first}`;
  const asStranger = async () => (await later(write("One more."), { tier: "untrusted" })).text;
  expect(await asStranger()).toContain("waits for a person's review");
  expect(await asStranger()).toContain("limit of 200 waiting notes");
  expect((await later(write("Kept after."))).text).toContain("is kept");
});

test("a reply that the harness asks for again writes nothing again", async () => {
  const { org, ask, opening, outcomes, notes } = await notingRun();
  const fields = { ...opening(write("A fact.")), tools: OWN_TOOLS };
  await ask(fields);
  await org.call("forgetNotes", { name: "shop" });
  await ask(fields);
  expect([await outcomes(), await notes()]).toEqual([["answered", "repeated"], []]);
});

test("a note, a run and a repository each have a limit", async () => {
  const { id, call, later, org } = await notingRun();
  const many = Array.from({ length: NOTE_LIMITS.ofRun + 1 }, (_, at) => write(`Fact ${at}.`));
  const results = await call(write("x".repeat(NOTE_LIMITS.characters + 1)), ...many);
  expect(results.filter(({ isError }) => isError).map(({ text }) => text)).toEqual([
    expect.stringContaining("more than 2000 characters"),
    expect.stringContaining("A run may write 20 notes"),
  ]);
  await stack.admin`insert into notes (org_id, run_id, team_id, repository_id, url, text, status, tainted)
    select org_id, run_id, team_id, repository_id, url, text, status, tainted from notes, generate_series(1, 49)
    where run_id = ${id}`;
  expect((await later(write("One more."))).text).toContain("limit of 1000 kept notes");
  const note_id = await addNote(stack, id, "One more.");
  expect((await problemOf(org.call("acceptNote", { note_id }))).detail).toContain("limit of 1000");
});

test("notes are exported, and go when forgotten, erased or purged, but never under a hold", async () => {
  const { org, call, later, notes } = await notingRun();
  await call(write("Of a live run."));
  const [held, erased] = [await later(write("Of a held run.")), await later(write("Of an erased run."))];
  await later(write("To forget."));
  const exported = await new Response(await org.call("exportNotes", { name: "shop" })).text();
  const all = (await notes()).toReversed();
  expect(exported).toBe(all.map((note) => `${JSON.stringify(note)}\n`).join(""));
  const texts = async () => (await notes()).map(({ text }) => text);

  await org.call("placeHold", { run_id: held.id, reason: "An inquiry" });
  expect((await problemOf(org.call("forgetNote", { note_id: all[1]!.id }))).code).toBe("legal_hold");
  expect((await problemOf(org.call("forgetNotes", { name: "shop" }))).code).toBe("legal_hold");
  await org.call("forgetNote", { note_id: all[3]!.id });
  expect(await org.call("previewErasure", { run_id: erased.id })).toMatchObject({ notes: 1 });
  await erase(org, erased.id);
  expect(await texts()).toEqual(["Of a held run.", "Of a live run."]);
  expect(await org.call("previewPurge", { name: "shop" })).toMatchObject({ notes: 1 });
  await org.call("purgeRepository", { name: "shop", confirm: "shop" });
  expect(await texts()).toEqual(["Of a held run."]);
  expect(await trailOf(org, "note.forgotten")).toMatchObject([{ payload: { ids: [all[3]!.id] } }]);
});

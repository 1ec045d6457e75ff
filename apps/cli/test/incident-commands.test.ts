import { randomUUID } from "node:crypto";
import type { Command } from "commander";
import { expect, test } from "vitest";
import { adding, AWS_KEY, runThatLeft } from "../../web/test/support/artifacts.ts";
import { orgWithAgent } from "../../web/test/support/forgetting.ts";
import { respond } from "../../web/test/support/incidents.ts";
import { createProgram } from "../src/program.ts";
import { commandsWith, startServedStack } from "./support/served.ts";

const stack = await startServedStack();

async function newOrg() {
  const org = await orgWithAgent(stack);
  return { org, ...commandsWith({ REMIT_URL: stack.url, REMIT_TOKEN: org.token }) };
}

test("stop and resume need to be told what to act on", async () => {
  const { org, text, json, failure } = await newOrg();
  await org.queue();
  expect(await failure("stop")).toContain("one of --agent NAME and --all");
  expect(await text("stop --agent fixer --reason", "Odd\u001B[2J")).toContain("1 run was told to end");
  await text("stop --all");
  expect(await text("stops")).toMatch(/fixer .*Odd\\u001b\[2J\nevery agent/);
  expect(await json("resume --all")).toMatchObject([{ agent: { name: "fixer" } }]);
  expect(await json("resume --agent fixer")).toEqual([]);
});

test("an incident is tuned for, listed, shown and resolved", async () => {
  const { org, text, json } = await newOrg();
  expect(await text("incidents tune quarantined_artifact --response pause_agent")).toMatch(/artifact +pause_agent/);
  await runThatLeft(stack, org, { diff: adding("a.txt", AWS_KEY) });
  const [{ id }] = await json("incidents list");
  await respond(stack, org, id);
  expect(await text("failure-modes")).toMatch(new RegExp(`fixer +1 +1 +${id} +What the run left`));
  const resolved = await text(`incidents resolve ${id} --false-alarm --resume --note`, "A fixture.\nStatus  open");
  expect(resolved).toContain("no longer pauses fixer");
  const shown = await text(`incidents show ${id.slice(0, 8)}`);
  expect(shown).toMatch(/Status +false alarm\n[^]*A fixture\.\\nStatus[^]*contain +done .*Paused[^]*What to do/);
  expect(await json("incidents auditor fixer --auto-remediate")).toMatchObject({
    auditor: "fixer",
    auto_remediate: true,
  });
});

test("a short id stands for the one run, approval or incident that the caller can see", async () => {
  const { org, json, failure } = await newOrg();
  const id = await runThatLeft(stack, org, { diff: adding("a.txt", AWS_KEY) });
  const short = id.slice(0, 8);
  expect(await json(`runs show ${short.toUpperCase()}`)).toMatchObject({ id });
  const [incident] = await json(`incidents list --run ${short}`);
  expect(incident.run_id).toBe(id);

  const approval = randomUUID();
  const twin = `${short}-ffff-4fff-bfff-ffffffffffff`;
  await stack.admin.begin(async (sql) => {
    await sql`set local session_replication_role = replica`;
    await sql`insert into runs select (jsonb_populate_record(runs, jsonb_build_object('id', ${twin}::text))).* from runs where id = ${id}`;
    await sql`insert into approvals (org_id, run_id, id, call_id, decision_seq, input_digest, terms, status, expires_at)
      values (${org.tenant.orgId}, ${id}, ${approval}, ${approval}, 1, sha256(''), '{}', 'denied', now())`;
  });
  expect(await failure(`runs cancel ${short}`)).toBe(
    `2 runs have an id that begins ${short}. Give one of them whole:\n  ${id}\n  ${twin}\n`,
  );
  expect(await failure(`approvals deny ${short}`)).toContain(
    `No approval that you can see has an id that begins ${short}`,
  );

  const team = await org.call("createTeam", { slug: "other", name: "Other" });
  const callers = [org, await org.member({ role: "admin", team_id: team.id }), await stack.createOrg()];
  const found = (kind: "run" | "approval" | "incident", whole: string) =>
    Promise.all(callers.map(async (one) => (await one.call("findIds", { kind, short_id: whole.slice(0, 8) })).ids));
  expect(await found("run", id)).toEqual([[id, twin], [], []]);
  expect(await found("approval", approval)).toEqual([[approval], [], []]);
  expect(await found("incident", incident.id)).toEqual([[incident.id], [], []]);
});

test("every command that takes the id of a run, an approval or an incident takes its short form", async () => {
  function wholeOnly(command: Command, path: string): string[] {
    const ids = [...command.registeredArguments, ...command.options].filter((one) =>
      "flags" in one ? one.flags.includes("<id>") : one.name() === "id",
    );
    const takesShort = ({ parseArg }: (typeof ids)[number]) => {
      try {
        return typeof parseArg?.<unknown>("1234abcd", undefined) === "object";
      } catch {
        return false;
      }
    };
    const below = command.commands.flatMap((one) => wholeOnly(one, `${path} ${one.name()}`.trim()));
    return ids.every(takesShort) ? below : [path, ...below];
  }
  // Their ids are only ever shown whole.
  const others = /^(trust|notes|reviews|webhooks) |^(drill show|holds lift|triggers receipt)$/;
  const all = wholeOnly(await createProgram(), "");
  expect(all).toContain("holds lift");
  expect(all.filter((path) => !others.test(path))).toEqual([]);
});

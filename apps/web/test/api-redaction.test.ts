import { createRedactor } from "@remit/core";
import { finishRun, logKnowing, redactorFor, storeArtifacts } from "@remit/services";
import { expect, onTestFinished, test, vi } from "vitest";
import { createLog, reportFailure } from "../../../packages/services/src/platform/log.ts";
import { liveRun } from "../../gateway/test/support/live-run.ts";
import { bash } from "../../worker/test/support/runs.ts";
import { provisioned } from "./scim-support.ts";
import { adding, AWS_KEY, leavingsOf } from "./support/artifacts.ts";
import { browser, letTimePass, trailOf } from "./support/people.ts";
import { newKey, problemOf, resources, startStack, yaml } from "./support/stack.ts";

const stack = await startStack();
await stack.start("gateway");

const ACME = { name: "acme", pattern: String.raw`ACME-\d{6}` };
const [SECRET, HIDDEN] = ["ACME-123456", "[REDACTED:own:acme]"];

test("a pattern hides its matches in all of a run's records, and in nothing that the agent or an approver gets", async () => {
  const run = await liveRun(stack, () => ({ text: `Using ${SECRET}.`, ...bash(`mkdir ${SECRET}`) }));
  const { org, id: run_id, lease } = run;
  await org.call("saveRedactionPattern", ACME);
  const reply = run.ask();
  const [approval] = await org.pending(run_id);
  expect(approval!.input).toEqual({ command: `mkdir ${SECRET}` });
  const grant = { patterns: [`mkdir ${SECRET}`], uses: 1 };
  expect((await problemOf(org.call("approve", { approval_id: approval!.id, grant }))).detail).toContain("a secret");
  const { votes } = await org.call("approve", { approval_id: approval!.id, note: `${SECRET} or ${run.key}` });
  expect(votes[0]!.note).toBe(`${HIDDEN} or [REDACTED:secret]`);
  expect((await reply).text).toMatch(new RegExp(`Using ${SECRET}.*mkdir ${SECRET}`));

  const redactor = await redactorFor(lease, run.token);
  await storeArtifacts(lease, redactor, leavingsOf({ diff: adding("a.txt", SECRET), log: SECRET }));
  await finishRun(lease, redactor, { code: "completed", message: SECRET });
  expect(await run.payloads("tool.decision")).toMatchObject([
    { input: { command: `mkdir ${HIDDEN}` }, input_exact: false },
  ]);
  expect(await org.text("getRunLog", run_id)).toBe(HIDDEN);
  expect(await org.run(run_id)).toMatchObject({ outcome: { message: HIDDEN }, artifacts: [{ quarantined: true }, {}] });
  expect(await new Response(await org.call("getRunDiff", { run_id, review: true })).text()).toContain(SECRET);
  expect((await org.queue({ task: `Use ${SECRET}.` })).task).toBe(`Use ${HIDDEN}.`);
  const hold = await stack.clientFor(org.slug, org.session).call("placeHold", { run_id, reason: SECRET });
  expect(hold.reason).toBe(HIDDEN);
  expect(JSON.stringify([await org.events(run_id), await org.call("listOrgEvents", {})])).not.toContain(SECRET);

  const other = await stack.createOrg();
  expect((await other.call("tryRedaction", { text: SECRET })).text).toBe(SECRET);
});

test("even a pattern that matches everything leaves the approver's view, the verdicts and the trail", async () => {
  const run = await liveRun(stack, () => bash("mkdir a"));
  const { org, id } = run;
  const everything = [{ name: "all", pattern: ".+" }];
  expect((await problemOf(org.call("saveRedactionPattern", everything[0]!))).detail).toContain("too wide");
  await stack.admin`update organisations set redaction_patterns = ${stack.admin.json(everything)} where slug = ${org.slug}`;

  const reply = run.ask();
  const [approval] = await org.pending(id);
  expect(approval).toMatchObject({ tool: "Bash", input: { command: "mkdir a" }, rule: { policy: "test" } });
  await org.call("approve", { approval_id: approval!.id });
  expect((await reply).status).toBe(200);
  expect(await run.payloads("approval.decided")).toMatchObject([{ approval_id: approval!.id, outcome: "approved" }]);
  await org.call("createTeam", { slug: "quiet", name: "Quiet" }, { reason: "A new office" });
  expect((await trailOf(org, "team.created")).at(-1)!.payload).toMatchObject({ slug: "quiet", reason: "A new office" });
});

test("patterns are tried, replaced, bounded and removed, with each change in the trail and their text for few", async () => {
  const org = await stack.createOrg();
  const text = `${SECRET} ${AWS_KEY}`;
  expect((await org.call("tryRedaction", { text, pattern: ACME.pattern })).text).toBe(
    "[REDACTED:own:trial] [REDACTED:aws_key]",
  );
  expect((await problemOf(org.call("tryRedaction", { text, pattern: "(" }))).detail).toContain("RE2 syntax");
  const names = Array.from({ length: 19 }, (_item, at) => `p${at}`);
  await Promise.all(names.map((name) => org.call("saveRedactionPattern", { name, pattern: `${name}-[0-9]{9}` })));
  await org.call("saveRedactionPattern", { ...ACME, pattern: "OLD-[0-9]+" });
  expect((await org.call("tryRedaction", { ...ACME, text: `OLD-1 ${SECRET}` })).text).toBe("OLD-1 [REDACTED:own:acme]");
  expect((await org.call("saveRedactionPattern", ACME)).items).toHaveLength(20);
  expect((await problemOf(org.call("saveRedactionPattern", { ...ACME, name: "more" }))).detail).toContain("at most 20");
  expect((await org.call("tryRedaction", { text: `${SECRET} OLD-1` })).text).toBe(`${HIDDEN} OLD-1`);

  const seenBy = async (role: string) =>
    (await (await org.member({ role, team_id: null })).call("listRedactionPatterns", {})).items[0];
  expect([await seenBy("auditor"), await seenBy("developer")]).toEqual([ACME, { name: "acme", pattern: null }]);
  await org.call("removeRedactionPattern", { name: "acme" });
  expect((await problemOf(org.call("removeRedactionPattern", { name: "acme" }))).code).toBe("not_found");
  const changes = await trailOf(org, "redaction.changed");
  expect([changes.length, changes.at(-1)!.payload]).toEqual([22, { names: names.toSorted() }]);
});

test("with a production agent, changing a pattern needs a second factor", async () => {
  const org = await stack.createOrg();
  const person = browser(stack, org.session);
  await person.addTotp();
  const content = yaml(...resources({ agent: { production: true } }));
  await person.at(org).call("apply", { files: [{ name: "a.yaml", content }] });
  await person.at(org).call("saveRedactionPattern", ACME);
  await letTimePass(stack, 16);
  expect((await problemOf(person.at(org).call("saveRedactionPattern", ACME))).code).toBe("second_factor_required");
  expect((await problemOf(org.call("removeRedactionPattern", { name: "acme" }))).detail).toContain("second factor");
});

test("an error does not repeat a secret that was sent", async () => {
  const { org, user, send } = await provisioned(stack);
  await user("one@example.com", { externalId: AWS_KEY });
  const { body } = await send("POST", "/Users", { userName: "two@example.com", externalId: AWS_KEY });
  expect(body.detail).toContain("externalId [REDACTED:aws_key]");
  const problems = [
    await problemOf(org.queue({ agent: AWS_KEY })),
    await problemOf(org.apply({ kind: "Policy", name: "test", [AWS_KEY]: true })),
  ];
  expect(problems[0]!.detail).toContain("no agent [REDACTED:aws_key]");
  expect(JSON.stringify(problems[1]!.issues)).toContain("[REDACTED:aws_key]");
  expect(JSON.stringify(problems)).not.toContain(AWS_KEY);
});

test("a server that cannot start says why, without the secret", () => {
  const write = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  onTestFinished(() => write.mockRestore());
  reportFailure("It stopped", new Error(`Bad key ${AWS_KEY}`));
  expect(write).toHaveBeenCalledWith("It stopped: Bad key [REDACTED:aws_key]\n");
});

test("a log line holds no secret in its message, members, bindings or error", () => {
  const [lines, key] = [[] as object[], newKey()];
  const log = createLog("test", "info", { write: (line) => lines.push(JSON.parse(line)) });
  log.child({ bound: AWS_KEY }).info({ path: `/a/${AWS_KEY}` }, "saw %s", AWS_KEY);
  log.error(new Error(AWS_KEY));
  logKnowing(log, createRedactor([key])).error({ err: new Error(`Bad header ${key}`) }, "it failed");
  const hidden = "[REDACTED:aws_key]";
  expect(lines).toMatchObject([
    { bound: hidden, path: `/a/${hidden}`, msg: `saw ${hidden}` },
    { err: { message: hidden }, msg: hidden },
    { err: { message: "Bad header [REDACTED:secret]" } },
  ]);
  expect(JSON.stringify(lines)).not.toMatch(new RegExp(`${AWS_KEY}|${key}`));
});

import { expect, test } from "vitest";
import { adding, AWS_KEY, runThatLeft } from "../../web/test/support/artifacts.ts";
import { orgWithAgent } from "../../web/test/support/forgetting.ts";
import { respond } from "../../web/test/support/incidents.ts";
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
  const shown = await text(`incidents show ${id}`);
  expect(shown).toMatch(/Status +false alarm\n[^]*A fixture\.\\nStatus[^]*contain +done .*Paused[^]*What to do/);
  expect(await json("incidents auditor fixer --auto-remediate")).toMatchObject({
    auditor: "fixer",
    auto_remediate: true,
  });
});

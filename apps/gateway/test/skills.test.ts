import { hashJson } from "@remit/core";
import { afterAll, expect, test } from "vitest";
import { AWS_KEY } from "../../web/test/support/artifacts.ts";
import { newKey, type Org, problemOf, resources, startStack, yaml } from "../../web/test/support/stack.ts";
import { launchOn, skillFiles } from "../../web/test/support/workspace.ts";
import { OUTSIDE } from "../../worker/test/support/dependencies.ts";
import { startGateway } from "../src/server.ts";
import { callingRun } from "./support/calling.ts";
import { echoServer, proxyClient } from "./support/proxy.ts";

const stack = await startStack({ REMIT_SANDBOX_EGRESS_ALLOW: "127.0.0.0/8" });
const gateway = await startGateway(stack.platform);
afterAll(() => gateway.stop());

const NEEDS = `needs: { commands: [git log, rm], hosts: [${OUTSIDE}] }\n`;
const publishing = (org: Org) => org.call("saveSkill", { files: skillFiles("notes", NEEDS) });
const skilled = (confine_to_skills: boolean, policy = {}) =>
  callingRun(stack, { before: publishing, agent: { skills: ["notes"], confine_to_skills }, policy });

test("a run has the version that was newest when it was created, or the one that its agent names", async () => {
  const org = await stack.createOrg();
  const files = { ...skillFiles(), "bin/list.sh": "#!/bin/sh\nls\n" };
  await org.apply(...resources({ agent: { skills: ["notes"] } }), { kind: "Skill", name: "notes", files });
  expect((await org.call("saveSkill", { files })).change).toBe("unchanged");
  const { id } = await org.queue();
  expect(await org.call("saveSkill", { files: skillFiles("notes", "", "Be long.") })).toMatchObject({ version: 2 });

  const frozen = async (run_id: string) => (await org.call("getRunSpec", { run_id })).spec.skills;
  expect(await frozen(id)).toMatchObject([{ name: "notes", version: 1, digest: hashJson(files) }]);
  const { launch } = await launchOn(stack, org, id, {});
  expect(launch.instructions).toContain("/tmp/skills/notes/SKILL.md: Writes release notes.");
  expect(launch.skills).toEqual([
    { path: "notes/SKILL.md", content: Buffer.from(files["SKILL.md"]), executable: false },
    { path: "notes/bin/list.sh", content: Buffer.from(files["bin/list.sh"]), executable: true },
  ]);
  expect(await frozen((await org.queue()).id)).toMatchObject([{ version: 2 }]);
  await org.apply(resources({ agent: { skills: ["notes@1"] } })[2]);
  expect(await frozen((await org.queue()).id)).toMatchObject([{ version: 1 }]);
  expect(await org.call("getSkill", { name: "notes", version: 1 })).toMatchObject({ files, newest_version: 2 });
});

test("a skill that holds a secret is refused by its place, and the secret is not repeated", async () => {
  const [org, key] = [await stack.createOrg(), newKey()];
  await org.apply(...resources({ key }));
  for (const secret of [key, AWS_KEY]) {
    const { detail } = await problemOf(
      org.call("saveSkill", { files: { ...skillFiles(), "env.sh": `#\nuse ${secret}` } }),
    );
    expect(detail).toMatch(/holds a secret .* in env\.sh, line 2/);
    expect(detail).not.toContain(secret);
  }
  expect((await org.call("listSkills", {})).items).toEqual([]);
  const card = skillFiles("pay", "", "Test with 4242 4242 4242 4242.");
  expect((await org.call("saveSkill", { files: card })).change).toBe("created");
});

test("an agent names only its own team's skills, and one that is in use is not archived", async () => {
  const org = await stack.createOrg();
  await org.call("createTeam", { slug: "other", name: "Other" });
  await org.call("saveSkill", { team: "other", files: skillFiles("theirs") });
  const applying = (agent: object) => problemOf(org.apply(...resources({ agent })));
  expect((await applying({ skills: ["theirs"] })).detail).toContain("has no skill theirs");
  expect((await applying({ confine_to_skills: true })).detail).toContain("needs `skills`");

  const origin = { source: "git.example.com/config", path: "skill.yaml", commit: null };
  const content = yaml({ kind: "Skill", name: "notes", files: skillFiles() });
  await org.call("apply", { files: [{ name: "skill.yaml", content, origin }] });
  await org.apply(...resources({ agent: { skills: ["notes@1"] } }));
  const pruning = org.call("apply", { files: [], prune: [{ source: origin.source, path: "" }] });
  expect((await problemOf(pruning)).detail).toContain("the agent fixer uses it");
});

test("what a skill declares widens no policy, and binds no agent that is not confined", async () => {
  const { call, token } = await skilled(false);
  expect(await call("rm a", "git log", "ls")).toEqual([false, true, true]);
  expect((await proxyClient(stack, token).tunnel((await echoServer()).at)).status).toBe(403);
});

test("a confined agent's undeclared call ends its run, and releases none of the reply", async () => {
  const { org, id, call, payloads } = await skilled(true);
  expect(await call("git log -3 > log.txt", "cat /tmp/skills/notes/SKILL.md", "rm a")).toEqual([true, true, false]);
  expect((await org.run(id)).stopping).toBe(false);

  expect(await call("git log", "git log | sort")).toEqual([]);
  expect(await payloads("run.stop_requested")).toEqual([
    { code: "skill_violation", message: expect.stringContaining("the command `sort`") },
  ]);
  const [allowed, stray] = (await payloads("tool.decision")).slice(-2);
  expect(stray).toMatchObject({ stage: "trust", violation: true });
  expect(await payloads("tool.withheld")).toEqual([{ call_ids: [allowed!.call_id] }]);
  expect((await org.call("verifyRun", { run_id: id })).faults).toEqual([]);
});

test("a confined agent's connection to an undeclared host ends its run, though the policy allows it", async () => {
  const { org, id, token, payloads } = await skilled(true, { rules: [{ allow: { host: ["127.0.0.*"] } }] });
  const [declared, other, { tunnel }] = [await echoServer(), await echoServer("127.0.0.4"), proxyClient(stack, token)];
  expect([(await tunnel(declared.at)).status, (await tunnel(other.at)).status]).toEqual([200, 403]);
  expect(other.seen.connections).toBe(0);
  expect(await payloads("run.stop_requested")).toMatchObject([{ code: "skill_violation" }]);
  expect((await org.call("verifyRun", { run_id: id })).faults).toEqual([]);
});

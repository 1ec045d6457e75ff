import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { orgWithAgent } from "../../web/test/support/forgetting.ts";
import { launchOn, skillFiles } from "../../web/test/support/workspace.ts";
import { configuredFiles } from "../../worker/test/support/configured.ts";
import { readSkillFolder } from "../src/client/skill-folder.ts";
import { folderWith } from "./support/command.ts";
import { commandsWith, startServedStack } from "./support/served.ts";

const stack = await startServedStack();

async function newOrg() {
  const org = await orgWithAgent(stack);
  return { org, ...commandsWith({ REMIT_URL: stack.url, REMIT_TOKEN: org.token }) };
}

test("a run names the configuration that it went without, which is then read, approved and rejected", async () => {
  const { org, text, json } = await newOrg();
  const files = { ...configuredFiles(), "api/AGENTS.md": "\u001b[2JHidden\u202e\n" };
  const { id, manifest_id } = await launchOn(stack, org, (await org.queue()).id, files);
  expect(await text(`runs show ${id}`)).toContain(
    `nobody has approved it yet. See \`remit trust show ${manifest_id}\``,
  );

  const shown = await text(`trust show ${manifest_id}`);
  expect(shown).toMatch(
    /without passing the gate:\n {2}hook SessionStart \(.claude\/settings.json, claude-code\): sh scripts/,
  );
  expect(shown).toMatch(/never applied:\n {2}env /);
  expect(shown).toContain("+\\u001b[2JHidden\\u202e");
  await text(`trust approve ${manifest_id} --reason`, "Read it.");
  expect(await json("trust list --status approved --repo shop")).toMatchObject([{ id: manifest_id, executes: true }]);
  expect(await json(`trust reject ${manifest_id}`)).toMatchObject({ status: "rejected" });
  expect(await json("trust text shop on")).toEqual({ name: "shop", trusts_text: true });
});

test("a skill's folder is published as people keep it, and what `get` prints applies back unchanged", async () => {
  const { org, text, json, failure } = await newOrg();
  const clean = { ...skillFiles("notes", "needs: { commands: [git log] }\n"), "bin/list.sh": "#!/bin/sh\nls\n" };
  const asSaved = Object.entries(clean).map(([path, content]) => [path, `\uFEFF${content.replaceAll("\n", "\r\n")}`]);
  const folder = folderWith({
    ...Object.fromEntries(asSaved),
    ".DS_Store": "\0",
    "desktop.ini": "\0",
    "SKILL.md~": "",
  });
  expect(await text("skills publish", folder)).toContain("version 1 of the skill notes");
  expect((await json("skills show notes@1")).files).toEqual(clean);
  expect(await text("skills show notes")).toMatch(/Commands +git log/);
  expect(await text("skills list")).toContain("Writes release notes.");

  const content = await text("get skills -o yaml");
  expect((await org.call("apply", { files: [{ name: "a.yaml", content }] })).resources).toMatchObject([
    { change: "unchanged" },
  ]);
  symlinkSync(join(folder, "SKILL.md"), join(folder, "link.md"));
  expect(await failure("skills publish", folder)).toContain("link.md is a link");
  expect(await failure("skills publish", join(folder, "bin"))).toContain("has no SKILL.md");
  expect(await failure("skills show notes@latest")).toContain("A version is a number");
});

test.each([
  [{ "SKILL.md": "", "logo.png": Buffer.of(0x89, 0x50) }, /logo.png is not text.*move it out/],
  [{ "skill.md": "" }, "Rename skill.md"],
  [{ "deploy/SKILL.md": "" }, /Publish each skill.*deploy/],
])("a folder that is not one skill of text says what to do: %#", async (files, advice) => {
  await expect(readSkillFolder(folderWith(files))).rejects.toThrow(advice);
});

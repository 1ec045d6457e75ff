import type { Client, SkillNeeds } from "@remit/contracts";
import type { Command } from "commander";
import { listAll } from "../../client/pages.ts";
import { readSkillFolder } from "../../client/skill-folder.ts";
import { fields } from "../../output/table.ts";
import { escapeLine, escapeText } from "../../output/terminal.ts";
import { shortTime } from "../../output/time.ts";
import { action, changing, listed, type Outcome, said } from "../action.ts";

async function list(client: Client): Promise<Outcome> {
  const all = await listAll(client, "listSkills", {});
  const none = "There are none. `remit skills publish FOLDER` adds one.";
  return listed(all, none, ["NAME", "VERSION", "PUBLISHED", "DESCRIPTION"], (one) => [
    one.name,
    String(one.version),
    shortTime(one.published_at),
    escapeLine(one.description, 80),
  ]);
}

async function show(client: Client, reference: string): Promise<Outcome> {
  const [name = "", version] = reference.split("@");
  if (version !== undefined && !/^[1-9]\d*$/.test(version)) {
    throw new Error(`A version is a number, as in ${name}@2. Leave it out for the newest.`);
  }
  const skill = await client.call("getSkill", { name, version: version === undefined ? undefined : Number(version) });
  const needed = (kind: keyof SkillNeeds): string => skill.needs[kind].join(", ") || "none";
  const summary = fields({
    Skill: `${skill.name}, version ${skill.version} of ${skill.newest_version}`,
    Published: `${shortTime(skill.published_at)} by ${skill.published_by?.name ?? "Remit"}`,
    Digest: skill.digest,
    Tools: needed("tools"),
    Commands: needed("commands"),
    Hosts: needed("hosts"),
    Files: Object.keys(skill.files).join(", "),
  });
  return [skill, `${summary}\n\n${escapeText(skill.files["SKILL.md"] ?? "").trimEnd()}`];
}

async function publish(client: Client, folder: string, { team }: { team?: string }): Promise<Outcome> {
  const saved = await client.call("saveSkill", { team, files: await readSkillFolder(folder) });
  const { name, version, change } = saved;
  if (change === "unchanged") return said(saved, `The skill ${name} is unchanged, at version ${version}.`);
  return said(
    saved,
    `Published version ${version} of the skill ${name}. An agent takes it with \`skills: [${name}]\`.`,
  );
}

export function addSkills(program: Command): void {
  const skills = program.command("skills").description("publish and read skills in the SKILL.md format");
  skills.command("list").description("list the newest version of each").action(action(list));
  skills
    .command("show <name>")
    .description("show one and what it needs; NAME@2 shows an earlier version")
    .action(action(show));
  changing(skills, "publish <folder>", "publish a folder that holds a SKILL.md")
    .option("--team <slug>", "the team whose agents may use it")
    .action(action(publish));
}

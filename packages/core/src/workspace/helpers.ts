import { type ConfigEffect, type SkillFile, SkillName, type SubAgent } from "@remit/contracts";
import { readFrontMatter } from "../documents/front-matter.ts";
import { headOf } from "../ledger/cap.ts";
import type { CapturedFile, Files } from "./files.ts";

export interface GivenSkill {
  name: string;
  description: string;
  files: SkillFile[];
}

/** A repository's skills and sub-agents. */
export interface Helpers {
  skills: GivenSkill[];
  subAgents: Record<string, SubAgent>;
  effects: ConfigEffect[];
}

const SKILL_FOLDERS = [".claude/skills", ".agents/skills", ".codex/skills"];
const MAX_DESCRIPTION = 1024;
const MAX_SKILLS = 50;

function ignored({ path }: CapturedFile, detail: string): ConfigEffect {
  return { kind: "ignored", path, harness: null, name: path, detail };
}

/** Its front matter with a description, or why it has none. */
function described(
  file: CapturedFile,
): { fields: Record<string, unknown>; body: string; description: string } | string {
  const read = readFrontMatter(file.text ?? "");
  if ("fault" in read) return `It is not used, because ${read.fault}.`;
  const { description } = read.fields;
  if (typeof description !== "string") return "It is not used, because it has no description.";
  return { ...read, description: headOf(description.replace(/[\s\0]+/g, " ").trim(), MAX_DESCRIPTION).toWellFormed() };
}

function takeSkills(found: Helpers, root: string, all: CapturedFile[]): void {
  for (const file of all) {
    const [name = "", ...rest] = file.path.slice(root.length + 1).split("/");
    if (rest.join("/") !== "SKILL.md" || found.skills.some((skill) => skill.name === name)) continue;
    const read = SkillName.safeParse(name).success ? described(file) : "Its folder's name is not that of a skill.";
    if (typeof read === "string" || found.skills.length === MAX_SKILLS) {
      found.effects.push(ignored(file, typeof read === "string" ? read : `A repository gives ${MAX_SKILLS} skills.`));
      continue;
    }
    const files = all
      .filter(({ path }) => path.startsWith(`${root}/${name}/`))
      .map(({ path, content, executable }) => ({ path: path.slice(root.length + 1), content, executable }));
    found.skills.push({ name, description: read.description, files });
    found.effects.push({ kind: "skill", path: file.path, harness: null, name, detail: read.description });
  }
}

/** Its model, hooks, servers and permissions are left behind. */
function takeSubAgent(found: Helpers, file: CapturedFile): void {
  const read = described(file);
  const name = typeof read === "string" ? "" : read.fields.name;
  if (typeof read === "string" || typeof name !== "string" || !/^[a-z0-9][\w-]{0,63}$/i.test(name) || !read.body) {
    return void found.effects.push(ignored(file, typeof read === "string" ? read : "It needs a name and a prompt."));
  }
  const { description, body: prompt, fields } = read;
  const listed: unknown = typeof fields.tools === "string" ? fields.tools.split(",") : fields.tools;
  const tools = Array.isArray(listed)
    ? listed.flatMap((tool) => (typeof tool === "string" ? tool.trim() : []))
    : undefined;
  found.subAgents[name] = { description, prompt, ...(tools && { tools }) };
  found.effects.push({ kind: "sub_agent", path: file.path, harness: "claude-code", name, detail: description });
}

export async function captureHelpers(files: Files): Promise<Helpers> {
  const found: Helpers = { skills: [], subAgents: {}, effects: [] };
  for (const root of SKILL_FOLDERS) takeSkills(found, root, await files.addFolder(root, "skill"));
  for (const file of await files.addFolder(".claude/agents", "sub_agent")) {
    if (file.path.endsWith(".md")) takeSubAgent(found, file);
  }
  for (const file of await files.addFolder(".codex/agents", "sub_agent")) {
    found.effects.push(ignored(file, "Under Remit a sub-agent of Codex has no role of its own."));
  }
  return found;
}

import { type SkillFiles, SkillName, SkillNeeds } from "@remit/contracts";
import { readFrontMatter } from "../documents/front-matter.ts";
import { checkPattern } from "../policy/compile.ts";
import { PatternError } from "../policy/glob.ts";

export interface SkillHead {
  name: string;
  description: string;
  needs: SkillNeeds;
}

export const MAX_SKILL_FILES = 100;
export const MAX_SKILL_CHARACTERS = 500_000;
const MAX_DESCRIPTION = 1024;
const NEEDS_EXAMPLE = "needs: { tools: [Read], commands: [git log], hosts: [docs.example.com] }";

class SkillFault extends Error {}

function checkFiles(files: SkillFiles): void {
  const paths = Object.keys(files);
  if (paths.length > MAX_SKILL_FILES) throw new SkillFault(`it has more than ${MAX_SKILL_FILES} files`);
  if (Object.values(files).join("").length > MAX_SKILL_CHARACTERS) {
    throw new SkillFault(`its files hold more than ${MAX_SKILL_CHARACTERS} characters together`);
  }
  const isPlain = (part: string): boolean =>
    /^[^\\\p{C}]+$/u.test(part) && !/^\.\.?$/.test(part) && new TextEncoder().encode(part).length < 256;
  const odd = paths.find(
    (path) => !path.split("/").every(isPlain) || paths.some((other) => other.startsWith(`${path}/`)),
  );
  if (odd !== undefined) throw new SkillFault(`${JSON.stringify(odd)} is not the path of a file within its folder`);
}

/** The format's own `allowed-tools`, such as `Read Bash(git log:*) WebFetch(domain:docs.example.com)`. */
function addAllowed(needs: SkillNeeds, allowed: unknown): void {
  const text: unknown = Array.isArray(allowed) ? allowed.join(" ") : (allowed ?? "");
  if (typeof text !== "string") throw new SkillFault("`allowed-tools` must be a list of tools");
  for (const [, tool = "", within] of text.matchAll(/([^\s,()]{1,200})(?:\(([^()]{0,500})\))?/g)) {
    if (tool === "Bash" && within && within !== "*") needs.commands.push(within.replace(/[: ]?\*$/, ""));
    else if (tool === "WebFetch" && within?.startsWith("domain:")) needs.hosts.push(within.slice("domain:".length));
    else needs.tools.push(tool);
  }
}

function needsIn(fields: Record<string, unknown>): SkillNeeds {
  const needs = SkillNeeds.safeParse(fields.needs ?? {}).data;
  if (!needs) throw new SkillFault(`\`needs\` in SKILL.md must look like ${NEEDS_EXAMPLE}`);
  const all = structuredClone(needs);
  addAllowed(all, fields["allowed-tools"]);
  const kinds = [
    ["tool", all.tools],
    ["shell", all.commands],
    ["host", all.hosts],
  ] as const;
  for (const [kind, pattern] of kinds.flatMap(([one, patterns]) => patterns.map((text) => [one, text] as const))) {
    try {
      checkPattern(kind, pattern, "allow");
    } catch (error) {
      throw error instanceof PatternError ? new SkillFault(`the need \`${pattern}\` ${error.message}`) : error;
    }
  }
  return { tools: [...new Set(all.tools)], commands: [...new Set(all.commands)], hosts: [...new Set(all.hosts)] };
}

function headOf(files: SkillFiles): SkillHead {
  checkFiles(files);
  const text = files["SKILL.md"];
  if (text === undefined) throw new SkillFault("it has no SKILL.md");
  const read = readFrontMatter(text);
  if ("fault" in read) throw new SkillFault(`in SKILL.md, ${read.fault}`);
  const { name, description } = read.fields;
  const named = SkillName.safeParse(name ?? "");
  if (!named.success)
    throw new SkillFault(
      `\`name\` in SKILL.md ${typeof name === "number" ? "must be in quotes" : named.error.issues[0]?.message}`,
    );
  const line =
    typeof description === "string"
      ? description
          .replace(/[\s\0]+/g, " ")
          .trim()
          .toWellFormed()
      : "";
  if (line === "" || line.length > MAX_DESCRIPTION) {
    throw new SkillFault(
      `\`description\` in SKILL.md must say when to use it, in at most ${MAX_DESCRIPTION} characters`,
    );
  }
  return { name: named.data, description: line, needs: needsIn(read.fields) };
}

/** What a skill's SKILL.md says of it, or what is wrong with its files. */
export function readSkill(files: SkillFiles): SkillHead | { fault: string } {
  try {
    return headOf(files);
  } catch (error) {
    if (error instanceof SkillFault) return { fault: error.message };
    throw error;
  }
}

import type { SkillDocument } from "@remit/contracts";
import { readSkill } from "../skills/read.ts";
import type { Fault } from "./explain.ts";

export function skillFaults({ name, files }: SkillDocument): Fault[] {
  const head = readSkill(files);
  if ("fault" in head) return [{ path: ["files"], message: `the skill ${name} cannot be used: ${head.fault}` }];
  return head.name === name ? [] : [{ path: ["name"], message: `name must be ${head.name}, as its SKILL.md has it` }];
}

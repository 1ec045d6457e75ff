import { z } from "zod";
import { DocumentVersion, Id, Person, Sha256, Slug, text, Timestamp } from "./primitives.ts";

/** Where a sandbox finds each of its skills, read-only, in a folder of the skill's name. */
export const SKILLS_FOLDER = "/tmp/skills";

const SKILL_NAME = "(?=[^@]{1,64}(?:@|$))[a-z0-9]+(?:-[a-z0-9]+)*";

export const SkillName = z
  .string()
  .regex(new RegExp(`^${SKILL_NAME}$`), "must be at most 64 lower-case letters or digits, with single dashes between");

/** A name alone means the newest version when a run is created. */
const SkillReference = z
  .string()
  .regex(new RegExp(`^${SKILL_NAME}(?:@[1-9]\\d{0,8})?$`), "must be a skill's name, or NAME@VERSION");

const Patterns = z.array(text(500).trim().min(1)).max(200).default([]);

/** Spelled as a policy spells its `tool`, `shell` and `host` patterns. */
export const SkillNeeds = z.strictObject({ tools: Patterns, commands: Patterns, hosts: Patterns });
export type SkillNeeds = z.infer<typeof SkillNeeds>;

/** Text files by their paths. One is `SKILL.md`. */
export const SkillFiles = z.record(text(200), text(200_000));
export type SkillFiles = z.infer<typeof SkillFiles>;

export const SkillDocument = z.strictObject({
  kind: z.literal("Skill"),
  version: DocumentVersion,
  name: SkillName,
  team: Slug.optional(),
  files: SkillFiles,
});
export type SkillDocument = z.infer<typeof SkillDocument>;

/** One version of a skill, as a RunSpec holds it. `digest` is SHA-256 over the canonical JSON of its files. */
export const FrozenSkill = z.object({
  id: Id,
  name: z.string(),
  version: z.int(),
  description: z.string(),
  needs: SkillNeeds,
  digest: Sha256,
});
export type FrozenSkill = z.infer<typeof FrozenSkill>;

export const Skill = FrozenSkill.extend({ team_id: Id, published_by: Person.nullable(), published_at: Timestamp });
export type Skill = z.infer<typeof Skill>;

/** The members of an agent's document that say which skills it has. */
export const AGENT_SKILLS = {
  skills: z.array(SkillReference).max(20).optional(),
  /** A call or a connection that none of its skills declares then ends the run. */
  confine_to_skills: z.boolean().optional(),
};

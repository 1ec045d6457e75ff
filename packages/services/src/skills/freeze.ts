import { type AgentDocument, type FrozenSkill, RemitError, type RunSpec } from "@remit/contracts";
import type { GivenSkill } from "@remit/core/workspace";
import { skills, skillVersions, type TenantDb } from "@remit/db";
import { eq, isNull } from "drizzle-orm";
import { filesOfSkill, findSkills, NEWEST } from "./read.ts";

/** The members of a RunSpec that say which skills it has. Throws if the agent's team lacks one. */
export async function freezeSkills(
  db: TenantDb,
  teamId: string,
  agent: AgentDocument,
): Promise<Pick<RunSpec, "skills" | "confined">> {
  const frozen: FrozenSkill[] = [];
  for (const reference of agent.skills ?? []) {
    const [name = "", pinned] = reference.split("@");
    if (frozen.some((skill) => skill.name === name))
      throw new RemitError("invalid_document", `Agent ${agent.name}: it lists the skill ${name} twice.`);
    const which = pinned ? eq(skillVersions.version, Number(pinned)) : NEWEST;
    const [skill] = await findSkills(db, [
      eq(skills.name, name),
      eq(skills.teamId, teamId),
      isNull(skills.archivedAt),
      which,
    ]);
    if (!skill)
      throw new RemitError(
        "unknown_reference",
        `The agent's team has no skill ${reference}. \`remit skills publish FOLDER\` adds one.`,
      );
    const { id, version, description, needs, digest } = skill;
    frozen.push({ id, name, version, description, needs, digest });
  }
  if (agent.confine_to_skills && frozen.length === 0) {
    throw new RemitError(
      "invalid_document",
      `Agent ${agent.name}: \`confine_to_skills\` needs \`skills\`, or its first call would end each run.`,
    );
  }
  return { ...(frozen.length > 0 && { skills: frozen }), ...(agent.confine_to_skills && { confined: true }) };
}

/** The files of the very versions that a RunSpec names. A script that opens with `#!` can be run. */
export async function givenSkills(db: TenantDb, spec: RunSpec): Promise<GivenSkill[]> {
  const given: GivenSkill[] = [];
  for (const skill of spec.skills ?? []) {
    const { name, description } = skill;
    const files = Object.entries(await filesOfSkill(db, skill)).map(([path, text]) => ({
      path: `${name}/${path}`,
      content: Buffer.from(text),
      executable: text.startsWith("#!"),
    }));
    given.push({ name, description, files });
  }
  return given;
}

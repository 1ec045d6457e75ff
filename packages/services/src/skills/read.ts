import { routes, type Skill, type SkillFiles } from "@remit/contracts";
import { members, skills, skillVersions, type TenantDb } from "@remit/db";
import { and, eq, isNull, type SQL } from "drizzle-orm";
import { found, only, visible } from "../access/scope.ts";
import { PERSON } from "../members/read.ts";
import { defineOperation } from "../operation/define.ts";
import { alphabetical } from "../operation/paging.ts";

export const NEWEST = eq(skillVersions.version, skills.version);

export async function findSkills(
  db: TenantDb,
  conditions: (SQL | undefined)[],
  { order = [], limit = 1 }: { order?: SQL[]; limit?: number } = {},
): Promise<Skill[]> {
  const { version, description, needs, digest, publishedAt } = skillVersions;
  const rows = await db
    .select({
      id: skills.id,
      name: skills.name,
      team_id: skills.teamId,
      version,
      description,
      needs,
      digest,
      publishedAt,
      published_by: PERSON,
    })
    .from(skills)
    .innerJoin(skillVersions, eq(skillVersions.skillId, skills.id))
    .leftJoin(members, eq(members.id, skillVersions.publishedBy))
    .where(and(...conditions))
    .orderBy(...order)
    .limit(limit);
  return rows.map(({ publishedAt: at, ...skill }) => ({ ...skill, published_at: at.toISOString() }));
}

export async function filesOfSkill(
  db: TenantDb,
  { id, version }: { id: string; version: number | null },
): Promise<SkillFiles> {
  const wanted = and(eq(skillVersions.skillId, id), eq(skillVersions.version, version ?? 0));
  return only(await db.select({ files: skillVersions.files }).from(skillVersions).where(wanted)).files;
}

export const listSkills = defineOperation({
  ...routes.listSkills,
  async handle({ db, caller }, query) {
    const paging = alphabetical(query, skills.name);
    const where = [visible(caller, "agents:read", skills.teamId), isNull(skills.archivedAt), NEWEST, paging.after];
    return paging.page(await findSkills(db, where, paging), ({ name }) => name);
  },
});

export const getSkill = defineOperation({
  ...routes.getSkill,
  async handle({ db, caller }, { name, version }) {
    const named = [visible(caller, "agents:read", skills.teamId), eq(skills.name, name)];
    const newest = found(await findSkills(db, [...named, NEWEST]), `skill ${name}`);
    const skill = version
      ? found(
          await findSkills(db, [...named, eq(skillVersions.version, version)]),
          `version ${version} of the skill ${name}`,
        )
      : newest;
    return { ...skill, files: await filesOfSkill(db, skill), newest_version: newest.version };
  },
});

import type { SkillFiles, SkillNeeds } from "@remit/contracts";
import { integer, json, pgTable, primaryKey, text, unique, uuid } from "drizzle-orm/pg-core";
import { hex, isolated, refers } from "./columns.ts";
import { members, teams } from "./organisations.ts";
import { owned, published } from "./resources.ts";

export const skills = pgTable(
  "skills",
  {
    ...owned,
    /** The newest version. */
    version: integer().notNull(),
  },
  (t) => [
    isolated(t.orgId),
    primaryKey({ columns: [t.orgId, t.id] }),
    unique("skills_name").on(t.orgId, t.name),
    refers("skills_team", t, t.teamId, teams),
    refers("skills_owner", t, t.ownedBy, members),
  ],
);

export const skillVersions = pgTable(
  "skill_versions",
  {
    ...published,
    skillId: uuid().notNull(),
    description: text().notNull(),
    needs: json().$type<SkillNeeds>().notNull(),
    files: json().$type<SkillFiles>().notNull(),
    digest: hex().notNull(),
  },
  (t) => [
    isolated(t.orgId),
    primaryKey({ columns: [t.orgId, t.skillId, t.version] }),
    refers("skill_versions_skill", t, t.skillId, skills),
    refers("skill_versions_publisher", t, t.publishedBy, members),
  ],
);

import { z } from "zod";
import { AppliedResource } from "../resources.ts";
import { Skill, SkillDocument, SkillFiles, SkillName } from "../skills.ts";
import { count, page, PageQuery, route } from "./route.ts";

export const skillRoutes = {
  listSkills: route({
    method: "GET",
    path: "/skills",
    summary: "List the newest version of each skill",
    permission: "agents:read",
    input: z.strictObject(PageQuery),
    output: page(Skill),
  }),
  getSkill: route({
    method: "GET",
    path: "/skills/{name}",
    summary: "Show a version of a skill with its files. Left out, it is the newest",
    permission: "agents:read",
    input: z.strictObject({ name: SkillName, version: count(1, 2 ** 31 - 1).optional() }),
    output: Skill.extend({ files: SkillFiles, newest_version: z.int() }),
  }),
  saveSkill: route({
    method: "POST",
    path: "/skills",
    summary: "Publish a version of the skill that its SKILL.md names",
    permission: "agents:write",
    input: SkillDocument.pick({ team: true, files: true }).extend({ create_only: z.boolean().optional() }),
    output: AppliedResource,
  }),
};

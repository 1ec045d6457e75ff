import { DRILL_STAND_IN, RemitError, routes } from "@remit/contracts";
import {
  agents,
  caps,
  connections,
  groupMappings,
  repositories,
  roleGrants,
  runs,
  skills,
  teams,
  type TenantDb,
  triggers,
} from "@remit/db";
import { and, arrayContains, eq, sql } from "drizzle-orm";
import { found } from "../access/scope.ts";
import { openInvitations } from "../invitations/list.ts";
import { lockAccessAs } from "../members/locks.ts";
import { countRows } from "../operation/count.ts";
import { defineOperation } from "../operation/define.ts";
import { lockResources } from "../resources/ownership.ts";

const HOLDINGS = [
  [runs, "it has runs, whose record must stay"],
  [agents, "it owns an agent. Move that to another team first"],
  [skills, "it owns a skill. Move that to another team first"],
  [triggers, "it owns a trigger. Move that to another team first"],
  [connections, "it owns a connection. Move that to another team first"],
  [repositories, "it owns a repository. Move that to another team first"],
  [roleGrants, "someone has a role on it. Revoke that first"],
  [groupMappings, "a group is mapped to it. Change that mapping first"],
] as const;

async function whyNeeded(db: TenantDb, id: string): Promise<string | null> {
  // No list shows a drill's runs, so the usual reason would be a riddle.
  const drilled = and(eq(agents.teamId, id), eq(agents.id, DRILL_STAND_IN.id));
  if ((await countRows(db, agents, drilled)) > 0) return "it has the runs of your drills, whose record must stay";
  for (const [table, why] of HOLDINGS) {
    if ((await db.select({ id: table.teamId }).from(table).where(eq(table.teamId, id)).limit(1)).length > 0) return why;
  }
  const offered = (await openInvitations(db)).find(({ grants }) => grants.some(({ team_id }) => team_id === id));
  if (offered) return `${offered.email} is invited to it. Revoke that first`;
  return (await db.select().from(teams).limit(2)).length < 2 ? "it is the only one" : null;
}

export const deleteTeam = defineOperation({
  ...routes.deleteTeam,
  async handle(context, { team_id }) {
    const { db, audit } = context;
    await lockAccessAs(context);
    await lockResources(db);
    const { id, slug, name } = found(await db.select().from(teams).where(eq(teams.id, team_id)), "such team");
    const why = await whyNeeded(db, id);
    if (why) throw new RemitError("conflict", `The team ${slug} cannot be deleted: ${why}.`);
    for (const table of [runs, connections, repositories]) {
      const sharedWith = sql`array_remove(${table.sharedWith}, ${id})`;
      await db
        .update(table)
        .set({ sharedWith })
        .where(arrayContains(table.sharedWith, [id]));
    }
    await db.delete(caps).where(eq(caps.subjectId, id));
    await db.delete(teams).where(eq(teams.id, id));
    audit({ type: "team.deleted", payload: { id, slug } });
    return { id, slug, name };
  },
});

import { routes, type Stop } from "@remit/contracts";
import { agents, members, stops } from "@remit/db";
import { and, eq, isNull, or, type SQL } from "drizzle-orm";
import { visible } from "../access/scope.ts";
import { PERSON } from "../members/read.ts";
import { type Context, defineOperation } from "../operation/define.ts";

/** Everyone sees the organisation's, and an agent's is seen by those who see its runs. */
export async function findStops({ db, caller }: Context, where?: SQL): Promise<Stop[]> {
  const ofTeams = visible(caller, "runs:read", agents.teamId);
  const rows = await db
    .select({ stop: stops, agent: { name: agents.name, team_id: agents.teamId }, by: PERSON })
    .from(stops)
    .leftJoin(agents, eq(agents.id, stops.agentId))
    .leftJoin(members, eq(members.id, stops.memberId))
    .where(and(where, ofTeams && or(isNull(stops.agentId), ofTeams)))
    .orderBy(stops.createdAt, stops.id);
  return rows.map(({ stop: { id, createdAt, incidentId, reason }, agent, by }) => ({
    id,
    agent,
    at: createdAt.toISOString(),
    by,
    incident_id: incidentId,
    reason,
  }));
}

export const listStops = defineOperation({
  ...routes.listStops,
  handle: async (context) => ({ items: await findStops(context) }),
});

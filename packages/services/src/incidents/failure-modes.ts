import { routes } from "@remit/contracts";
import { agents, incidents } from "@remit/db";
import { and, count, desc, eq, isNotNull, isNull, type SQL, sql } from "drizzle-orm";
import { defineOperation } from "../operation/define.ts";
import { readableIncidents } from "./read.ts";

const MOST = 200;

const MODE = sql<string>`${incidents.postmortem} ->> 'mode'`;
const those = (test: SQL): SQL<number> => sql`count(*) filter (where ${test})`.mapWith(Number);

export const listFailureModes = defineOperation({
  ...routes.listFailureModes,
  async handle({ db, caller }) {
    const last = sql`max(${incidents.createdAt})`.mapWith(incidents.createdAt);
    const rows = await db
      .select({
        detector: incidents.detector,
        agent: agents.name,
        mode: MODE,
        incidents: count(),
        open: those(isNull(incidents.resolvedAt)),
        false_alarms: those(eq(incidents.resolution, "false_alarm")),
        latest_incident_id: sql<string>`(array_agg(${incidents.id} order by ${incidents.createdAt} desc))[1]`,
        first: sql`min(${incidents.createdAt})`.mapWith(incidents.createdAt),
        last,
      })
      .from(incidents)
      .leftJoin(agents, eq(agents.id, incidents.agentId))
      .where(and(isNotNull(incidents.postmortem), readableIncidents(caller)))
      .groupBy(incidents.detector, agents.name, MODE)
      .orderBy(desc(last))
      .limit(MOST);
    const items = rows.map(({ first, last: at, ...mode }) => ({
      ...mode,
      first_at: first.toISOString(),
      last_at: at.toISOString(),
    }));
    return { items };
  },
});

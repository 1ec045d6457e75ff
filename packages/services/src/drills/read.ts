import { type Drill, routes } from "@remit/contracts";
import { drillPlays, drills, members, type TenantDb } from "@remit/db";
import { eq, inArray, type SQL } from "drizzle-orm";
import { found } from "../access/scope.ts";
import { PERSON } from "../members/read.ts";
import { defineOperation } from "../operation/define.ts";
import { newestFirst } from "../operation/paging.ts";

async function findDrills(db: TenantDb, where: SQL | undefined, order: SQL[] = [], limit = 1): Promise<Drill[]> {
  const rows = await db
    .select({ drill: drills, by: PERSON })
    .from(drills)
    .leftJoin(members, eq(members.id, drills.startedBy))
    .where(where)
    .orderBy(...order)
    .limit(limit);
  const ids = rows.map(({ drill }) => drill.id);
  const plays = await db.select().from(drillPlays).where(inArray(drillPlays.drillId, ids)).orderBy(drillPlays.policy);
  return rows.map(({ drill, by }) => ({
    id: drill.id,
    status: drill.status,
    started_by: by,
    started_at: drill.createdAt.toISOString(),
    finished_at: drill.finishedAt?.toISOString() ?? null,
    plays: plays
      .filter(({ drillId }) => drillId === drill.id)
      .map(({ runId, policy, policies, agents, findings, problem }) => ({
        run_id: runId,
        policy,
        policies,
        agents,
        findings,
        problem,
      })),
  }));
}

export async function viewDrill(db: TenantDb, id: string): Promise<Drill> {
  return found(await findDrills(db, eq(drills.id, id)), "such drill");
}

export const getDrill = defineOperation({
  ...routes.getDrill,
  handle: ({ db }, { drill_id }) => viewDrill(db, drill_id),
});

export const listDrills = defineOperation({
  ...routes.listDrills,
  async handle({ db }, query) {
    const paging = newestFirst(query, drills);
    const rows = await findDrills(db, paging.after, paging.order, paging.limit);
    return paging.page(rows, ({ started_at, id }) => ({ createdAt: new Date(started_at), id }));
  },
});

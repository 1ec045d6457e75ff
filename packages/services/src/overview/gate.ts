import { OVERVIEW_SAMPLE, type Overview, type Verdict } from "@remit/contracts";
import { approvals, dailyVerdicts, runs, searchCalls } from "@remit/db";
import { and, eq, gte, type SQL, sql } from "drizzle-orm";
import { only, visible } from "../access/scope.ts";
import { NOT_A_DRILL } from "../drills/stand-ins.ts";
import type { Context } from "../operation/define.ts";
import type { Period } from "./period.ts";

const MOST_DENIED = 5;
const TARGET_SHOWN = 200;

export async function verdictsOf({ db, caller }: Context, { days, first }: Period): Promise<Overview["verdicts"]> {
  const { day, verdict, calls, teamId } = dailyVerdicts;
  const rows = await db
    .select({ day, verdict, calls: sql`sum(${calls})`.mapWith(Number) })
    .from(dailyVerdicts)
    .where(and(gte(day, first), visible(caller, "runs:read", teamId)))
    .groupBy(day, verdict);
  const counts = new Map(rows.map((row) => [`${row.verdict} ${row.day}`, row.calls]));
  const daily = (wanted: Verdict): number[] => days.map((one) => counts.get(`${wanted} ${one}`) ?? 0);
  return { allow: daily("allow"), ask: daily("ask"), deny: daily("deny") };
}

export async function mostDeniedOf({ db, caller }: Context, { since }: Period): Promise<Overview["most_denied"]> {
  const { at, teamId } = searchCalls;
  const rows = await db.execute<Overview["most_denied"][number]>(sql`
    select denied_kind as kind, left(denied_target, ${TARGET_SHOWN}) as target, mode() within group (order by tool) as tool,
      count(*)::int as calls, count(distinct run_id)::int as runs
    from (
      select denied_kind, denied_target, tool, run_id from ${searchCalls}
      where ${and(sql`denied_kind is not null`, gte(at, since), visible(caller, "runs:read", teamId))}
      order by at desc limit ${sql.raw(String(OVERVIEW_SAMPLE))}
    ) latest group by 1, 2 order by calls desc, 2, 1 limit ${MOST_DENIED}`);
  return [...rows];
}

/** One that was withdrawn had nobody waiting for it. */
export async function approvalWaitOf({ db, caller }: Context, { since }: Period): Promise<Overview["approval_wait"]> {
  const ofRun = and(eq(runs.id, approvals.runId), NOT_A_DRILL, visible(caller, "runs:read", runs.teamId));
  const waited = (share: number): SQL =>
    sql`round(percentile_disc(${share}::float8) within group (order by ms) filter (where status <> 'expired'))::int`;
  const rows = await db.execute<Overview["approval_wait"]>(sql`
    select count(*) filter (where status = 'approved')::int as approved, count(*) filter (where status = 'denied')::int as denied,
      count(*) filter (where status = 'expired')::int as expired, ${waited(0.5)} as median_ms, ${waited(0.95)} as p95_ms
    from (
      select status, greatest(0, date_part('epoch', decided_at - created_at) * 1000) as ms
      from ${approvals} cross join lateral (select from ${runs} where ${ofRun} limit 1) r
      where ${gte(approvals.createdAt, since)} and status not in ('pending', 'withdrawn')
      order by created_at desc limit ${sql.raw(String(OVERVIEW_SAMPLE))}
    ) latest`);
  return only(rows);
}

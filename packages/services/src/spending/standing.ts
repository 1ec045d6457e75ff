import { CAP_WARNING, type CapScope, RemitError } from "@remit/contracts";
import { formatUsd, type SharedCap } from "@remit/core";
import { agents, caps, exchanges, monthlySpend, prepare, runs, teams, type TenantDb } from "@remit/db";
import { and, eq, inArray, type SQL, sql } from "drizzle-orm";
import { takeTurn } from "../operation/locks.ts";
import type { Work } from "../operation/transact.ts";

/** The database's clock, so that every replica agrees on when a month begins. */
const THIS_MONTH = sql`date_trunc('month', now() at time zone 'UTC')::date`;
const NOT_WARNED = sql`${caps.warnedIn} is distinct from ${THIS_MONTH}`;
const SLOTS = 16;

/** Whose caps a run's spend counts against, besides the organisation's. */
export interface Spender {
  teamId: string;
  agentId: string;
}

export interface Standing extends SharedCap {
  id: string;
  scope: CapScope;
  /** Null for the organisation. */
  name: string | null;
}

function binding(db: TenantDb, { teamId, agentId }: Spender): SQL {
  return inArray(caps.subjectId, [db.orgId, teamId, agentId]);
}

/** One statement, and so one snapshot: a request that settles meanwhile counts as held or as spent, never as neither. */
export async function readStanding(db: TenantDb, where: SQL | undefined): Promise<Standing[]> {
  const spent = sql`(select coalesce(sum(m.cost_nano_usd), 0) from ${monthlySpend} m
    where m.month = ${THIS_MONTH} and ${caps.subjectId} in (m.org_id, m.team_id, m.agent_id))`;
  const held = sql`(select coalesce(sum(e.reserved_cost), 0) from ${exchanges} e join ${runs} r on r.id = e.run_id
    where e.state = 'reserved' and ${caps.subjectId} in (r.org_id, r.team_id, r.agent_id))`;
  const rows = await db
    .select({
      id: caps.subjectId,
      scope: caps.scope,
      name: sql<string | null>`coalesce(${teams.slug}, ${agents.name})`,
      limit: caps.limitNanoUsd,
      spent: spent.mapWith(Number),
      held: held.mapWith(Number),
    })
    .from(caps)
    .leftJoin(teams, eq(teams.id, caps.subjectId))
    .leftJoin(agents, eq(agents.id, caps.subjectId))
    .where(where)
    .orderBy(caps.subjectId);
  return rows.map((row) => ({ ...row, title: `the ${row.scope}${row.name ? ` ${row.name}` : ""}` }));
}

export function capsOn(db: TenantDb, spender: Spender): Promise<Standing[]> {
  return readStanding(db, binding(db, spender));
}

/** The caps on a run, which no other run can reserve against until this transaction ends. */
export async function lockCaps(db: TenantDb, spender: Spender): Promise<Standing[]> {
  await takeTurn(db, "caps");
  return capsOn(db, spender);
}

export function refuseIfReached(standing: readonly Standing[]): void {
  const reached = standing.find(({ spent, limit }) => spent >= limit);
  if (!reached) return;
  const cap = `The monthly cap on ${reached.title}, ${formatUsd(reached.limit)}, has been reached.`;
  throw new RemitError("cap_reached", `${cap} Wait for next month, or ask an admin to raise it.`);
}

export function isWarning({ spent, limit }: Standing): boolean {
  return spent >= Math.round(limit * CAP_WARNING);
}

export async function recordWarnings({ db, audit }: Work, where: SQL): Promise<void> {
  for (const { id, scope, limit, spent } of (await readStanding(db, and(where, NOT_WARNED))).filter(isWarning)) {
    const unwarned = and(eq(caps.subjectId, id), NOT_WARNED);
    const marked = await db.update(caps).set({ warnedIn: THIS_MONTH }).where(unwarned).returning();
    if (marked.length === 0) continue;
    audit({ type: "cap.warning", payload: { scope, id, limit_nano_usd: limit, spent_nano_usd: spent } });
  }
}

const addToMonth = prepare<Spender & { slot: number; cost: number }>()((db, slot) =>
  db
    .insert(monthlySpend)
    .values({
      month: THIS_MONTH,
      teamId: slot("teamId"),
      agentId: slot("agentId"),
      slot: slot("slot"),
      costNanoUsd: slot("cost"),
    })
    .onConflictDoUpdate({
      target: [monthlySpend.orgId, monthlySpend.month, monthlySpend.teamId, monthlySpend.agentId, monthlySpend.slot],
      set: { costNanoUsd: sql`${monthlySpend.costNanoUsd} + excluded.cost_nano_usd` },
    }),
);

/** `capped` is false if the transaction knows that no cap covers the run. */
export async function addSpend(
  work: Work,
  run: Spender & { id: string; capped?: boolean },
  cost: number,
): Promise<void> {
  if (cost === 0) return;
  const { teamId, agentId, capped = true } = run;
  work.db.later(addToMonth({ teamId, agentId, slot: Number.parseInt(run.id.slice(0, 2), 16) % SLOTS, cost }));
  if (capped) await recordWarnings(work, binding(work.db, run));
}

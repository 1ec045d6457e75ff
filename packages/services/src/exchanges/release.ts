import { prepare, toolCalls } from "@remit/db";
import { and, eq, sql } from "drizzle-orm";
import { ofExchange, pendingApprovals } from "../approvals/close.ts";
import { keepDeadlines } from "../approvals/deadlines.ts";
import { type KeptCall, openCall } from "./calls.ts";
import { dropExchange } from "./drop.ts";
import type { DecidedCall } from "./gate.ts";
import { findExchange, updateExchange } from "./meter.ts";
import { type RunSession, STOPPED, withLiveRun } from "./session.ts";

/** For each call of a reply, in order: null if the harness may run it, or else the id that its stub carries. */
export type Stubs = (string | null)[];

export type Release =
  /** With `brokered`, some of its calls are Remit's to make before the reply goes on. */
  | { kind: "released"; stubs: Stubs; brokered: boolean }
  /** Ask again when the run is signalled, and at `until` at the latest. */
  | { kind: "held"; until: Date }
  | { kind: "lost" };

export function releaseOf(calls: readonly DecidedCall[]): Extract<Release, { kind: "released" }> {
  return {
    kind: "released",
    stubs: calls.map(({ id, verdict, execution }) => (verdict === "allow" && !execution ? null : id)),
    brokered: calls.some(({ verdict, execution }) => verdict === "allow" && execution),
  };
}

/** Releases a stored reply's calls together, once none of them waits for a person. */
export function releaseExchange(session: RunSession, id: string): Promise<Release> {
  return withLiveRun<Release>(session, async (work, run) => {
    const { db } = work;
    const exchange = await findExchange(db, run, id);
    if (exchange?.state !== "held" && exchange?.state !== "released") return { kind: "lost" };
    await keepDeadlines(work, run);
    if (run.stop) return STOPPED;
    const waiting = await pendingApprovals(db, run, ofExchange(db, run, id));
    if (waiting.length > 0)
      return { kind: "held", until: new Date(Math.min(...waiting.map(({ expiresAt }) => +expiresAt))) };

    const calls = await db
      .select({ id: toolCalls.id, verdict: toolCalls.verdict, execution: toolCalls.execution })
      .from(toolCalls)
      .where(and(eq(toolCalls.runId, run.id), eq(toolCalls.exchangeId, id)))
      .orderBy(toolCalls.position);
    if (exchange.state === "held") {
      updateExchange(db, exchange, { state: "released" });
      const call_ids = calls.filter(({ verdict }) => verdict === "allow").map((call) => call.id);
      if (call_ids.length > 0) work.record(run, { type: "tool.released", payload: { call_ids } });
    }
    return releaseOf(calls);
  });
}

/** The harness has stopped waiting for this request, so nobody should be asked about its calls. */
export function abandonExchange(session: RunSession, id: string): Promise<void> {
  return withLiveRun(session, async (work, run) => {
    const exchange = await findExchange(work.db, run, id);
    if (exchange) await dropExchange(work, run, exchange, "The harness hung up before the model had replied.");
  });
}

const stubbedCalls = prepare<{ runId: string; ids: readonly string[] }>()((db, slot) =>
  db
    .select({ id: toolCalls.id, sealed: toolCalls.sealed })
    .from(toolCalls)
    .where(
      sql`run_id = ${slot("runId")} and id = any(${slot("ids")}) and (verdict = 'deny' or execution = 'done')
        and sealed is not null`,
    ),
);

/** The denied and the answered calls that these stubs stand for. */
export async function callsBehindStubs(session: RunSession, ids: readonly string[]): Promise<Map<string, KeptCall>> {
  const { platform, tenant, spec } = session;
  const calls = new Map<string, KeptCall>();
  if (ids.length === 0) return calls;
  const [rows] = await platform.database.atOnce(tenant, stubbedCalls({ runId: spec.run_id, ids }));
  await platform.database.withTenant(tenant, async (db) => {
    for (const row of rows) calls.set(row.id, await openCall({ db, platform }, row));
  });
  return calls;
}

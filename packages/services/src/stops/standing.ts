import { RemitError } from "@remit/contracts";
import { stops, type TenantDb } from "@remit/db";
import { eq, isNull, or, sql } from "drizzle-orm";
import { shareTurn, takeTurn } from "../operation/locks.ts";

export type StopRow = typeof stops.$inferSelect;

/** For a query of `runs`: whether `stopOn` would find one. */
export const HALTED = sql<boolean>`exists (select from stops s where s.agent_id is null or s.agent_id = runs.agent_id)`;

/** The organisation's, if there is one, and else one of the agent's. */
export async function stopOn(db: TenantDb, agentId: string): Promise<StopRow | undefined> {
  const rows = await db
    .select()
    .from(stops)
    .where(or(isNull(stops.agentId), eq(stops.agentId, agentId)));
  return rows.find((row) => row.agentId === null) ?? rows[0];
}

/** It leaves out the person's reason, since it can reach a trigger's caller or a pull request. */
export function whyStopped({ agentId, incidentId }: Pick<StopRow, "agentId" | "incidentId">): string {
  if (agentId === null) return "The organisation's stop switch is on.";
  return incidentId ? "An incident has paused the agent." : "The agent's stop switch is on.";
}

/** Waits for the runs that are being created, so that a stop finds them. Take it before any run's lock. */
export function lockStops(db: TenantDb): Promise<void> {
  return takeTurn(db, "stops");
}

/** For what would start new work. A stop that is under way ends first and this fails, or it waits and finds the work. */
export async function refuseIfStopped(db: TenantDb, agentId: string): Promise<void> {
  await shareTurn(db, "stops");
  const stop = await stopOn(db, agentId);
  if (!stop) return;
  const command = `remit resume ${stop.agentId === null ? "--all" : "--agent NAME"}`;
  throw new RemitError("stopped", `${whyStopped(stop)} An admin can lift that with \`${command}\`.`);
}

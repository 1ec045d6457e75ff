import { type OrgEvent, RemitError, type Run } from "@remit/contracts";
import { erasures, eventPayloads, type TenantDb } from "@remit/db";
import { and, type AnyColumn, eq, inArray, type SQL, sql } from "drizzle-orm";
import { takeTurn } from "../operation/locks.ts";

/** Held to erase, to change a hold or the retention period, and to build on a run. Take it before any other lock. */
export function lockForgetting(db: TenantDb): Promise<void> {
  return takeTurn(db, "forgetting");
}

export function isErased(runId: AnyColumn | SQL): SQL<boolean> {
  return sql`exists (select from ${erasures} gone where gone.run_id = ${runId})`;
}

type Erasure = Extract<OrgEvent, { type: "run.erased" }>["payload"];

/** A row counts only if the event that it points to names its run. */
export async function erasuresOf(db: TenantDb, runIds: string[]): Promise<Map<string, Run["erased"]>> {
  const rows = await db
    .select({ erasure: erasures, canonical: eventPayloads.canonical })
    .from(erasures)
    .innerJoin(eventPayloads, and(eq(eventPayloads.stream, db.orgId), eq(eventPayloads.seq, erasures.seq)))
    .where(inArray(erasures.runId, runIds));
  return new Map(
    rows.flatMap(({ erasure: { runId, seq, createdAt }, canonical }) => {
      const { run_id, cause } = JSON.parse(canonical) as Partial<Erasure>;
      return run_id === runId && cause ? [[runId, { at: createdAt.toISOString(), cause, seq }] as const] : [];
    }),
  );
}

export async function refuseIfErased(db: TenantDb, runId: string, next = "It cannot be brought back."): Promise<void> {
  const [erasure] = await db.select().from(erasures).where(eq(erasures.runId, runId));
  if (!erasure) return;
  const day = erasure.createdAt.toISOString().slice(0, 10);
  throw new RemitError("erased", `The content of the run ${runId} was erased on ${day}. ${next}`);
}

/** A run's redacted task, or what stands in for it. */
export function taskOf(canonical: string | null, erased: boolean): string {
  if (canonical !== null) return JSON.parse(canonical) as string;
  return erased ? "[erased]" : "[missing, with no erasure on record]";
}

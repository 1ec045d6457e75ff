import { randomBytes } from "node:crypto";
import type { Actor } from "@remit/contracts";
import { canonicalJson, type Redacted } from "@remit/core";
import { sql } from "drizzle-orm";
import type { TenantDb } from "./tenant.ts";

export interface NewEvent {
  type: string;
  actor: Actor;
  payload: Redacted<object>;
}

/** Adds events to a stream, and returns the last `seq`. Other writers of the stream wait for the commit. */
export async function appendEvents(db: TenantDb, stream: string, events: readonly NewEvent[]): Promise<number> {
  const batch = events.map(({ type, actor, payload }) => ({
    type,
    actor: canonicalJson(actor),
    salt: randomBytes(32).toString("hex"),
    payload: canonicalJson(payload),
  }));
  const [row] = await db.execute(sql`select append_events(${stream}, ${JSON.stringify(batch)}) as seq`);
  return Number(row?.seq);
}

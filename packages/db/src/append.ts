import { randomFillSync } from "node:crypto";
import type { Actor } from "@remit/contracts";
import { canonicalJson, type Redacted } from "@remit/core";
import type { Statement } from "./statement.ts";
import type { TenantDb } from "./tenant.ts";

export interface NewEvent {
  type: string;
  actor: Actor;
  payload: Redacted<object>;
}

/** Gives the stream's last `seq`. */
export interface Append extends Statement<number> {
  stream: string;
  /** The events, as a JSON array. */
  batch: string;
}

const SALT_BYTES = 32;
/** Asking for randomness costs the same for one salt as for a hundred. */
const salts = Buffer.alloc(128 * SALT_BYTES);
let unused = 0;

function newSalt(): string {
  if (unused === 0) unused = randomFillSync(salts).length;
  unused -= SALT_BYTES;
  return salts.toString("hex", unused, unused + SALT_BYTES);
}

export function appendingBatch(stream: string, batch: string): Append {
  return {
    stream,
    batch,
    text: "select append_events($1, $2)",
    params: [stream, batch],
    decode: ([seq]) => Number(seq),
  };
}

export function appending(stream: string, events: readonly NewEvent[]): Append {
  const batch = events.map(({ type, actor, payload }) => ({
    stream,
    type,
    actor: canonicalJson(actor),
    salt: newSalt(),
    payload: canonicalJson(payload),
  }));
  return appendingBatch(stream, JSON.stringify(batch));
}

/** Adds events to a stream, and returns the last `seq`. Other writers of the stream wait for the commit. */
export async function appendEvents(db: TenantDb, stream: string, events: readonly NewEvent[]): Promise<number> {
  return Number((await db.run(appending(stream, events)))[0]);
}

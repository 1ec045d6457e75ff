import type { Actor, Job, OrgEntry, RunEntry } from "@remit/contracts";
import {
  capStrings,
  createRedactor,
  type Redacted,
  redactOrgPayload,
  type Redactor,
  redactRunPayload,
} from "@remit/core";
import { appendEvents, appending, type NewEvent, outbox, type Tenant, type TenantDb } from "@remit/db";
import type { Platform } from "../platform/platform.ts";
import { courseTopic, JOBS_TOPIC } from "../platform/signals.ts";
import { announce, occurrenceOf } from "../webhooks/announce.ts";
import type { Occurrence } from "../webhooks/body.ts";

/** Who is acting, where, and which secrets their records must not hold. */
export interface Principal {
  tenant: Tenant;
  actor: Actor;
  redactor?: Redactor;
  /** Goes into each event of the organisation's stream that has no reason of its own. */
  reason?: string | undefined;
}

/** One transaction. Its changes, events, jobs and deliveries commit together or not at all. */
export interface Work {
  platform: Platform;
  db: TenantDb;
  redactor: Redactor;
  /** Adds an event to a run's stream. Lock the run first. */
  record(this: void, run: { id: string }, entry: RunEntry, actor?: Actor): void;
  /** Adds an event to the organisation's own stream. */
  audit(this: void, entry: OrgEntry, actor?: Actor): void;
  /** Writes a run's recorded events now, and gives the `seq` of the last. */
  flush(this: void, run: { id: string }): Promise<number>;
  enqueue(this: void, job: Job): Promise<void>;
}

/** Enough of a transaction to read and to unseal. */
export type Access = Pick<Work, "db" | "platform">;

/** No text in an event is longer than about this. */
const MAX_EVENT_TEXT = 16_000;

export function systemActor(
  id: "gateway" | "worker" | "operator" | "clock" | "outsider" | "provider" | "responder",
): Actor {
  return { kind: "system", id };
}

const PATTERNS_ONLY = createRedactor();
/** The events of a run's ordinary work, none of which is news to the worker that holds it. */
const ROUTINE = new Set<string>([
  "model.replied",
  "tool.decision",
  "tool.result",
  "host.decision",
] satisfies RunEntry["type"][]);

export async function transact<Result>(
  platform: Platform,
  { tenant, actor, redactor = PATTERNS_ONLY, reason }: Principal,
  handle: (work: Work) => Promise<Result>,
): Promise<Result> {
  const began = performance.now();
  const topics = new Set<string>();
  const recorded: [{ id: string }, RunEntry][] = [];
  const result = await platform.database.withTenant(tenant, async (db) => {
    const unwritten = new Map<string, NewEvent[]>();
    const occurrences = new Map<NewEvent, Occurrence>();
    const add = (stream: string, type: string, payload: Redacted<object>, by: Actor): void => {
      const events = unwritten.get(stream) ?? [];
      const event = { type, actor: by, payload: capStrings(payload, MAX_EVENT_TEXT) };
      events.push(event);
      unwritten.set(stream, events);
      topics.add(stream);
      if (!ROUTINE.has(type)) topics.add(courseTopic(stream));
      const occurrence = occurrenceOf(db, stream, event);
      if (occurrence) occurrences.set(event, occurrence);
    };
    const flush = async ({ id }: { id: string }): Promise<number> => {
      const events = unwritten.get(id) ?? [];
      unwritten.delete(id);
      const last = await appendEvents(db, id, events);
      for (const [at, event] of events.entries()) {
        const occurrence = occurrences.get(event);
        if (occurrence) occurrence.ledger.seq = last - events.length + at + 1;
      }
      return last;
    };

    const value = await handle({
      platform,
      db,
      redactor,
      record(run, entry, by = actor) {
        add(run.id, entry.type, redactRunPayload(redactor, entry), by);
        recorded.push([run, entry]);
      },
      audit: ({ type, payload }, by = actor) => {
        const entry = { type, payload: { ...(reason && { reason }), ...payload } } as OrgEntry;
        add(tenant.orgId, type, redactOrgPayload(redactor, entry), by);
      },
      flush,
      async enqueue(job) {
        await db.insert(outbox).values({ job });
        topics.add(JOBS_TOPIC);
      },
    });
    // Last, so that a stream is locked for the shortest time, and in one order, so that writers cannot deadlock.
    const append = async (): Promise<void> => {
      for (const id of [...unwritten.keys()].sort()) {
        // Only an announcement needs to know its event's `seq`.
        if (occurrences.size > 0) await flush({ id });
        else db.later(appending(id, unwritten.get(id) ?? []));
      }
    };
    for (const topic of await announce(platform, db, [...occurrences.values()], append)) topics.add(topic);
    return value;
  });
  for (const topic of topics) platform.signals.send(topic);
  for (const [run, entry] of recorded) platform.telemetry.committed(began, run, entry);
  return result;
}

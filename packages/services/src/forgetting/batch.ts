import { Detector, QUOTING_PUBLISH_EVENTS, type Run } from "@remit/contracts";
import {
  artifacts,
  erasedCopies,
  erasures,
  eventPayloads,
  events,
  publications,
  runs,
  runSpecs,
  streams,
  type TenantDb,
  uploads,
} from "@remit/db";
import { and, eq, gt, inArray, isNotNull, type SQL, sql } from "drizzle-orm";
import { lockDigest } from "../digest/cursor.ts";
import { forgetInDigest } from "../digest/forget.ts";
import { wakeReplies, wakeRepliesOfErased } from "../github/rows.ts";
import { forgetNotesOn, investigates } from "../incidents/forget.ts";
import { PAYLOAD_OF_EVENT } from "../ledger/read.ts";
import { eraseNotes } from "../notes/erase.ts";
import { forgetReplies } from "../operation/idempotency.ts";
import type { Work } from "../operation/transact.ts";
import { publishEventsOf } from "../publishing/events.ts";
import { noteFiles } from "./files.ts";
import { erasable } from "./survey.ts";
import { forgetPayloadsOf } from "../triggers/forget.ts";
import { forgetManifestsOf } from "../workspace/forget.ts";

/** The organisation's stream is locked while a batch's payloads go, so a batch is small. */
const MOST_RUNS = 50;
const MOST_EVENTS = 5000;

interface Doomed {
  id: string;
  events: number;
}

function lockOldest(db: TenantDb, chosen: SQL, limit: number): Promise<Doomed[]> {
  return db
    .select({ id: runs.id, events: streams.seq })
    .from(runs)
    .innerJoin(streams, eq(streams.id, runs.id))
    .where(erasable(chosen))
    .orderBy(runs.createdAt, runs.id)
    .limit(limit)
    .for("no key update", { of: runs });
}

async function lockBatch(db: TenantDb, chosen: SQL): Promise<Doomed[]> {
  const oldest = await lockOldest(db, chosen, MOST_RUNS);
  let total = 0;
  const batch = oldest.filter((run, index) => (total += run.events) <= MOST_EVENTS || index === 0);
  if (batch.length === 0) return batch;
  const ids = batch.map(({ id }) => id);
  // A run has at most one auditor for each detector.
  const auditors = await lockOldest(db, investigates(ids), ids.length * Detector.options.length);
  return [...batch, ...auditors.filter(({ id }) => !ids.includes(id))];
}

/** The organisation's events that repeat a person's words about one of the runs. */
function copiesOf(db: TenantDb, ids: string[]): Promise<{ seq: number; runId: string }[]> {
  const member = (name: string): SQL<string> => sql`${eventPayloads.canonical}::json ->> ${name}::text`;
  const repeats = inArray(events.type, ["approval.answered", "artifact.released"]);
  const hasWords = and(inArray(member("run_id"), ids), isNotNull(member("reason")));
  // Without the `case`, PostgreSQL may parse every payload of the stream before it looks at their types.
  return db
    .select({ seq: events.seq, runId: member("run_id") })
    .from(events)
    .innerJoin(eventPayloads, PAYLOAD_OF_EVENT)
    .where(and(eq(events.stream, db.orgId), repeats, sql`case when ${repeats} then ${hasWords} end`))
    .orderBy(events.seq);
}

/** The blobs of the runs, and the repositories whose cache has one of their uploads unpacked, or may have their commit. */
async function filesOf(db: TenantDb, ids: string[]): Promise<string[]> {
  const left = await db.select({ sha256: artifacts.sha256 }).from(artifacts).where(inArray(artifacts.runId, ids));
  const uploaded = await db
    .select({ sha256: uploads.sha256, repositoryId: runs.repositoryId })
    .from(runs)
    .innerJoin(runSpecs, eq(runSpecs.runId, runs.id))
    .innerJoin(uploads, sql`${uploads.id} = ${runSpecs}.upload_id`)
    .where(inArray(runs.id, ids));
  // A worker that died while publishing could not clear up, and its try was followed by another.
  const retried = await db
    .select({ repositoryId: runs.repositoryId })
    .from(publications)
    .innerJoin(runs, eq(runs.id, publications.runId))
    .where(and(inArray(runs.id, ids), gt(publications.attempts, 1)));
  return [...left, ...uploaded, ...retried].flatMap((row) => Object.values(row));
}

/**
 * Erases the oldest of the chosen runs that nothing protects, and gives their number. Call it under `lockForgetting`,
 * and call `sweepFiles` after the commit.
 */
export async function eraseBatch(work: Work, chosen: SQL, cause: NonNullable<Run["erased"]>["cause"]): Promise<number> {
  const { db, platform, audit, flush } = work;
  const batch = await lockBatch(db, chosen);
  const ids = batch.map(({ id }) => id);
  // A retention period is for Remit's own records, and should not empty every old review. A later request still does.
  if (cause !== "retention") {
    await wakeReplies(db, ids);
    await wakeRepliesOfErased(db, chosen);
  }
  if (batch.length === 0) return 0;
  await lockDigest(db);
  const copies = [...(await copiesOf(db, ids)), ...(await publishEventsOf(db, ids, QUOTING_PUBLISH_EVENTS))];
  await noteFiles(platform, db, await filesOf(db, ids));
  await forgetReplies(work, ids);
  await forgetPayloadsOf(db, ids);
  await forgetNotesOn(db, ids);
  await forgetManifestsOf(db, ids);
  await eraseNotes(db, inArray(runs.id, ids));

  for (const { id, events: last } of batch) {
    const own = copies.filter(({ runId }) => runId === id).map(({ seq }) => seq);
    audit({ type: "run.erased", payload: { run_id: id, cause, events: last, copies: own } });
  }
  const first = (await flush({ id: db.orgId })) - batch.length + 1;
  await db.insert(erasures).values(ids.map((runId, index) => ({ runId, seq: first + index })));
  if (copies.length > 0) {
    await db
      .insert(erasedCopies)
      .values(copies.map(({ seq, runId }) => ({ seq, erasedBy: first + ids.indexOf(runId) })));
  }
  await db.execute(sql`select erase_run(run_id) from ${erasures} where ${inArray(erasures.runId, ids)}`);
  await forgetInDigest(
    db,
    ids,
    copies.map(({ seq }) => seq),
  );
  return batch.length;
}

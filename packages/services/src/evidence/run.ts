import { RemitError, type RunSpec, StoredArtifact } from "@remit/contracts";
import type { EvidenceRecord, Proved, RecordOf } from "@remit/core/evidence";
import { artifactReleases, erasures, events, runs, runSpecs, runTasks, type Tenant, type TenantDb } from "@remit/db";
import { and, between, eq, gt, inArray, lte, sql } from "drizzle-orm";
import { publishEventsOf } from "../publishing/events.ts";
import type { Blobs } from "../storage/blobs.ts";
import { readNames } from "../trail/names.ts";
import { countLogged, isProved, parseStored, readErasures, readProved, type Source } from "./proved.ts";

export const BATCH = 250;
/** A run that ended this long before the export began must have its seal in the checkpoint. */
const SETTLED_MS = 60_000;

export interface RunSource extends Source {
  tenant: Tenant;
  blobs: Blobs;
  startedAt: Date;
  /** Only for a check whose bytes never leave the server. */
  withQuarantined: boolean;
}

async function erasureOf(db: TenantDb, source: Source, runId: string): Promise<Proved[]> {
  const rows = await db.select().from(erasures).where(eq(erasures.runId, runId));
  return readErasures(
    db,
    source,
    rows.map(({ seq }) => seq),
  );
}

/** What the trail says of a run after its seal: which artifacts were released, and how it was published. */
async function sequelOf(db: TenantDb, source: Source, runId: string): Promise<Proved[]> {
  const releases = await db.select().from(artifactReleases).where(eq(artifactReleases.runId, runId));
  const rows = [...releases, ...(await publishEventsOf(db, [runId]))];
  if (rows.length === 0) return [];
  const sequel = await readProved(
    db,
    source,
    db.orgId,
    inArray(
      events.seq,
      rows.map(({ seq }) => seq),
    ),
  );
  return sequel.filter((event) => isProved(event, source) && event.salt !== null);
}

async function readOpening(
  db: TenantDb,
  source: RunSource,
  id: string,
): Promise<{ run: RecordOf<"run">; asides: Proved[] }> {
  const count = await countLogged(db, source, id);
  const [frozen] = await db.select().from(runSpecs).where(eq(runSpecs.runId, id));
  const [task] = await db.select().from(runTasks).where(eq(runTasks.runId, id));
  const [row] = await db.select({ finishedAt: runs.finishedAt }).from(runs).where(eq(runs.id, id));
  // After the task, so that an erasure between the two is noticed.
  const erased = await erasureOf(db, source, id);
  const asides = erased.length > 0 ? erased : await sequelOf(db, source, id);
  const acts = await db
    .select({ actor: sql<string>`${events.actor}::text`, seal: sql<boolean>`${events.type} = 'run.finished'` })
    .from(events)
    .where(and(eq(events.stream, id), lte(events.seq, count)))
    .groupBy(sql`1, 2`);

  const spec = frozen ? (parseStored(frozen.canonical) as Partial<RunSpec> | null) : null;
  const repository = String(spec?.source?.repository_id);
  const actors = [
    spec?.initiator,
    ...acts.map(({ actor }) => JSON.parse(actor) as Proved["actor"] | null),
    ...asides.map(({ actor }) => actor),
  ];
  const people = [
    ...new Set(
      actors.flatMap((actor) =>
        actor?.kind === "member" || actor?.kind === "token" || actor?.on_behalf_of
          ? String(actor.on_behalf_of ?? actor.id)
          : [],
      ),
    ),
  ];
  const names = await readNames(db, [{ actor: { kind: "run", id }, payload: [repository, people] }]);
  const longOver = (row?.finishedAt?.getTime() ?? Infinity) < source.startedAt.getTime() - SETTLED_MS;
  const run: RecordOf<"run"> = {
    record: "run",
    id,
    events: count,
    finished: longOver || acts.some(({ seal }) => seal),
    spec,
    task: task ? { salt: task.salt, text: parseStored(task.canonical) } : null,
    repository: names.of(repository),
    people: Object.fromEntries(people.map((person) => [person, names.of(person)])),
  };
  return { run, asides };
}

async function* artifactRecords(source: RunSource, event: Proved, asides: Proved[]): AsyncGenerator<EvidenceRecord> {
  const stored = StoredArtifact.safeParse(event.payload).data;
  const released = asides.some(
    ({ type, payload }) => type === "artifact.released" && (payload as { seq?: unknown } | null)?.seq === event.seq,
  );
  if (!stored || (stored.findings?.length && !released && !source.withQuarantined)) return;
  const bytes = await source.blobs.read(source.tenant, stored.sha256).catch(async (error: unknown) => {
    if (!(error instanceof RemitError && error.code === "not_found")) throw error;
    await source.read((db) => erasureOf(db, source, event.stream));
    return [];
  });
  for await (const chunk of bytes) yield { record: "artifact", data: Buffer.from(chunk).toString("base64") };
}

/** One run's part of an evidence file. */
export async function* runRecords(source: RunSource, id: string): AsyncGenerator<EvidenceRecord> {
  const { run, asides } = await source.read((db) => readOpening(db, source, id));
  yield run;
  for (const aside of asides) yield { record: "aside", ...aside };
  let sealed = false;
  for (let first = 1; first <= run.events; first += BATCH) {
    const batch = await source.read(async (db) => {
      const batch = await readProved(
        db,
        source,
        id,
        between(events.seq, first, Math.min(run.events, first + BATCH - 1)),
      );
      if (batch.some(({ salt }) => salt === null)) await erasureOf(db, source, id);
      return batch;
    });
    for (const event of batch) {
      yield { record: "event", ...event };
      if (event.type === "artifact.stored") yield* artifactRecords(source, event, asides);
      sealed = event.type === "run.finished";
    }
  }
  if (!sealed) return;
  // Nothing follows a seal, but the pages would show it if it did.
  const next = sql`(select min(e.seq) from events e where e.stream = ${id} and e.seq > ${run.events})`;
  const forged = await source.read((db) =>
    readProved(db, source, id, and(gt(events.seq, run.events), eq(events.seq, next))),
  );
  for (const event of forged) yield { record: "event", ...event };
}

import { type ErasurePreview, NOT_REACHED } from "@remit/contracts";
import { artifacts, eventPayloads, publications, runs, runSpecs, runTasks, type TenantDb, uploads } from "@remit/db";
import { and, not, type SQL, sql } from "drizzle-orm";
import { only } from "../access/scope.ts";
import { UNDER_INVESTIGATION } from "../incidents/forget.ts";
import { countNotes } from "../notes/erase.ts";
import { isErased } from "./erased.ts";
import { IS_HELD } from "./holds.ts";

const MOST_COPIES_NAMED = 20;

/** A follow-up starts from the diff of the runs before it, and is told their tasks. A publication needs its run's diff. */
const IS_LIVE = sql`${runs}.id in (
  with recursive needed as (
    select id, continues from ${runs} unfinished where status in ('queued', 'preparing', 'running', 'awaiting_approval')
    union select earlier.id, earlier.continues from ${runs} earlier join needed on needed.continues = earlier.id
  ) select id from needed union select run_id from ${publications} unpublished where unpublished.finished_at is null
  union ${UNDER_INVESTIGATION})`;

const IS_WHOLE = not(isErased(sql`${runs}.id`));

/** Those of the chosen runs that can be erased now. */
export function erasable(chosen: SQL): SQL {
  return sql`${chosen} and ${IS_WHOLE} and not ${IS_HELD} and not ${IS_LIVE}`;
}

export async function countRuns(db: TenantDb, chosen: SQL): Promise<Pick<ErasurePreview, "runs" | "skipped">> {
  const those = (test: SQL): SQL<number> => sql`count(*) filter (where ${test})`.mapWith(Number);
  const { all, held, live } = only(
    await db
      .select({ all: those(sql`true`), held: those(IS_HELD), live: those(sql`not ${IS_HELD} and ${IS_LIVE}`) })
      .from(runs)
      .where(and(chosen, IS_WHOLE)),
  );
  return { runs: all - held - live, skipped: { live, held } };
}

type Sizes = Record<"events" | "artifacts" | "uploads" | "bytes", string> & { copied_to: string[] };

export async function preview(
  db: TenantDb,
  chosen: SQL,
  terms: Pick<ErasurePreview, "blocked" | "confirm">,
  writers = erasable(chosen),
): Promise<ErasurePreview> {
  const notes = await countNotes(db, writers);
  const sizes = only(
    await db.execute<Sizes>(sql`
      with going as materialized (select id from ${runs} where ${erasable(chosen)}),
      payloads as (
        select count(*) as number, coalesce(sum(octet_length(canonical)), 0) as bytes
        from ${eventPayloads} where stream in (select id from going) and seq > 1),
      left_files as (select sha256, size from ${artifacts} where run_id in (select id from going)),
      bundles as (
        select sha256, size from ${uploads} upload
        where id in (select upload_id from ${runSpecs} where run_id in (select id from going))
          and not exists (select from ${runSpecs} spec where spec.upload_id = upload.id
            and spec.run_id not in (select id from going) and not ${isErased(sql`spec.run_id`)}))
      select payloads.number as events, (select count(*) from left_files) as artifacts,
        (select count(*) from bundles) as uploads,
        payloads.bytes
          + (select coalesce(sum(octet_length(canonical)), 0) from ${runTasks} where run_id in (select id from going))
          + (select coalesce(sum(size), 0) from (table left_files union table bundles) files) as bytes,
        to_json(array(
          select id from ${runs} where ${IS_WHOLE} and id not in (select id from going)
            and (continues in (select id from going) or rerun_of in (select id from going))
          order by created_at limit ${MOST_COPIES_NAMED})) as copied_to
      from payloads`),
  );
  return {
    ...(await countRuns(db, chosen)),
    events: Number(sizes.events),
    artifacts: Number(sizes.artifacts),
    uploads: Number(sizes.uploads),
    ...(notes > 0 && { notes }),
    bytes: Number(sizes.bytes),
    copied_to: sizes.copied_to,
    not_reached: NOT_REACHED,
    ...terms,
  };
}

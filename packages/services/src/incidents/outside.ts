import { runs, type TenantDb } from "@remit/db";
import { sql } from "drizzle-orm";
import { isOnForkRef } from "../runs/fork.ts";
import { readSpec, type RunRow } from "../runs/rows.ts";

/**
 * Whether someone outside the organisation can have written what the run obeys. A re-run repeats an earlier run's task,
 * and a follow-up is told it, so both count as that run does. Of triggers, only a schedule takes nothing in.
 */
export async function isOpenToOutsiders(db: TenantDb, { id }: RunRow): Promise<boolean> {
  const doubtful = await db.execute<{ id: string; untrusted: boolean }>(sql`
    with recursive line as (
      select id, rerun_of, continues from ${runs} where id = ${id}
      union select earlier.id, earlier.rerun_of, earlier.continues
        from ${runs} earlier join line on earlier.id in (line.rerun_of, line.continues))
    select id, tier = 'untrusted' or tainted is not null as untrusted from ${runs}
    where id in (select id from line) and (tier = 'untrusted' or tainted is not null or trigger_id is not null)`);
  for (const run of doubtful) {
    // The RunSpec has the type that the trigger had then.
    if (run.untrusted || (await readSpec(db, run.id)).spec.trigger?.type !== "schedule") return true;
  }
  return isOnForkRef(db, id);
}

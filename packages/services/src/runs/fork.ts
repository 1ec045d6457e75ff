import { runs, type TenantDb } from "@remit/db";
import { sql } from "drizzle-orm";

/** Where git hosts keep the commits of other people's forks. Only a branch or a tag is surely the repository's own. */
const FORK_REF = /^(?:refs\/(?!heads\/|tags\/)|(?:pull|merge-requests|pull-requests|changes)\/)/;

/** Whether a run works on a pull request's ref. A follow-up names its commit by its id, so the runs before it tell. */
export async function isOnForkRef(db: TenantDb, runId: string): Promise<boolean> {
  const line = await db.execute<{ ref: string | null }>(sql`
    with recursive line as (
      select continues, ref from ${runs} where id = ${runId}
      union select earlier.continues, earlier.ref from ${runs} earlier join line on earlier.id = line.continues)
    select distinct ref from line`);
  return line.some(({ ref }) => FORK_REF.test(ref ?? ""));
}

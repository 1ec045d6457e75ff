import { ERROR_STATUS, RemitError } from "@remit/contracts";
import { sql } from "drizzle-orm";
import type { Work } from "./transact.ts";

/**
 * Runs a part of a transaction that may be refused. A refusal is given back, and takes that part's changes and events
 * with it. A failure that could pass is still thrown. The part must not call `flush`.
 */
export async function attempt<Result>(work: Work, part: (work: Work) => Promise<Result>): Promise<Result | RemitError> {
  const events: (() => void)[] = [];
  await work.db.execute(sql`savepoint attempt`);
  try {
    const result = await part({
      ...work,
      record: (...event) => void events.push(() => work.record(...event)),
      audit: (...event) => void events.push(() => work.audit(...event)),
    });
    for (const add of events) add();
    return result;
  } catch (error) {
    if (!(error instanceof RemitError) || ERROR_STATUS[error.code] >= 500) throw error;
    await work.db.execute(sql`rollback to savepoint attempt`);
    return error;
  }
}

import { prepare, presuming, runs, type TenantDb, wasPresumedWrongly } from "@remit/db";
import { eq, getTableColumns, sql } from "drizzle-orm";
import { transact, type Work } from "../operation/transact.ts";
import { mayAct, type RunRow } from "../runs/rows.ts";
import { obeyStop } from "../stops/halt.ts";
import { HALTED } from "../stops/standing.ts";
import { type RunSession, STOPPED, unlessStopped } from "./session.ts";

export type OpenReservation = [id: string, cost: number, tokens: number];

/** A run, with all else that reserving for one of its requests or settling it rests on. */
export interface Footing extends RunRow {
  /** Changes when the run's row does, but not when its lease is renewed. */
  mark: string;
  /** Whether a stop switch covers it. */
  halted: boolean;
  /** Whether a monthly cap does. */
  capped: boolean;
  /** The organisation's newest data key. */
  keyVersion: number;
  reservations: OpenReservation[];
}

const { leaseId: _id, leaseUntil: _until, ...MARKED } = getTableColumns(runs);
const OPEN = sql`from exchanges e where e.run_id = runs.id and e.state = 'reserved'`;

/** The selection of a Footing from `runs`. */
export const FOOTING = {
  ...getTableColumns(runs),
  mark: sql<string>`encode(sha256(convert_to(row(${sql.join(Object.values(MARKED), sql`, `)})::text, 'UTF8')), 'hex')`,
  halted: HALTED,
  capped: sql<boolean>`exists (select from caps c where c.subject_id in (runs.org_id, runs.team_id, runs.agent_id))`,
  keyVersion: sql<number>`(select max(version) from data_keys)`,
  reservations: sql<
    OpenReservation[]
  >`(select coalesce(json_agg(json_build_array(e.id, e.reserved_cost, e.reserved_tokens)), '[]') ${OPEN})`,
};

export const footingOf = prepare<{ id: string }>()((db, slot) =>
  db
    .select(FOOTING)
    .from(runs)
    .where(eq(runs.id, slot("id"))),
);

const lock = prepare<{ id: string }>()((_db, slot) => sql`select from runs where id = ${slot("id")} for no key update`);

// Apart from the lock, since a statement sees other tables as they were before it began to wait.
const stillHolds = prepare<Footing & { open: string[] | null }>()((_db, slot) => {
  const same = sql`select ${FOOTING.mark} = ${slot("mark")} and not ${FOOTING.halted}
    and ${FOOTING.capped} = ${slot("capped")} and ${FOOTING.keyVersion} = ${slot("keyVersion")}
    and (select array_agg(id order by id) from (select e.id ${OPEN} offset 0) open) is not distinct from ${slot("open")} from runs where id = ${slot("id")}`;
  return sql`select ${presuming(sql`(${same})`)}`;
});

/**
 * As `withLiveRun`, in fewer round trips. `handle` first works from what is `known`, and its writes leave together,
 * behind the run's lock and a check that all of that still holds. If it does not, nothing is written, and `handle` works
 * again from what `read` gives under the lock.
 */
export async function onFooting<Known extends Footing, Result>(
  session: RunSession,
  known: Known | undefined,
  read: (db: TenantDb) => Promise<Known>,
  handle: (work: Work, run: Known) => Promise<Result | typeof STOPPED>,
): Promise<Result> {
  const locked = async (within: (work: Work) => Promise<Result | typeof STOPPED>): Promise<Result> =>
    unlessStopped(
      await transact(session.platform, session, (work) => {
        work.db.later(lock({ id: session.spec.run_id }));
        return within(work);
      }),
    );

  if (known && mayAct(known) && !known.halted) {
    try {
      return await locked((work) => {
        const open = known.reservations.map(([id]) => id).sort();
        work.db.later(stillHolds({ ...known, open: open.length > 0 ? open : null }));
        return handle(work, known);
      });
    } catch (error) {
      if (!wasPresumedWrongly(error)) throw error;
    }
  }
  return locked(async (work) => {
    const run = await read(work.db);
    return !mayAct(run) || (run.halted && (await obeyStop(work, run))) ? STOPPED : handle(work, run);
  });
}

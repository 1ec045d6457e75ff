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
  /** Changes when the run's row does, apart from its lease and its counters. */
  mark: string;
  /** Whether a stop switch covers it. */
  halted: boolean;
  /** Whether a monthly cap does. */
  capped: boolean;
  /** The organisation's newest data key. */
  keyVersion: number;
  reservations: OpenReservation[];
}

/** All that an ordinary reply changes. They are compared by value, so that whoever settles it knows the next footing. */
const COUNTERS = ["costNanoUsd", "tokens", "modelCalls", "toolCalls", "modelFailures", "modelFailure"] as const;
const UNMARKED: readonly string[] = ["leaseId", "leaseUntil", ...COUNTERS];
const MARKED = Object.entries(getTableColumns(runs)).flatMap(([name, column]) =>
  UNMARKED.includes(name) ? [] : column,
);
const OPEN = sql`from exchanges e where e.run_id = runs.id and e.state = 'reserved'`;

/** The selection of a Footing from `runs`. */
export const FOOTING = {
  ...getTableColumns(runs),
  mark: sql<string>`encode(sha256(convert_to(row(${sql.join(MARKED, sql`, `)})::text, 'UTF8')), 'hex')`,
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
  const counters = COUNTERS.map((name) => sql`${runs[name]} is not distinct from ${slot(name, runs[name])}`);
  const same = sql`select ${FOOTING.mark} = ${slot("mark")} and ${sql.join(counters, sql` and `)} and not ${FOOTING.halted}
    and ${FOOTING.capped} = ${slot("capped")} and ${FOOTING.keyVersion} = ${slot("keyVersion")}
    and (select array_agg(id order by id) from (select e.id ${OPEN} offset 0) open) is not distinct from ${slot("open")} from runs where id = ${slot("id")}`;
  return sql`select ${presuming(sql`(${same})`)}`;
});

/** The footing that follows when the request `id` is settled, and leaves the run's counters as they are in `after`. */
export function settledFrom(before: Footing, after: RunRow, id: string): Footing {
  const counters = Object.fromEntries(COUNTERS.map((name) => [name, after[name]]));
  return { ...before, ...counters, reservations: before.reservations.filter(([open]) => open !== id) };
}

type Handle<Known, Result> = (work: Work, run: Known) => Promise<Result | typeof STOPPED>;

async function locked<Result>(
  session: RunSession,
  within: (work: Work) => Promise<Result | typeof STOPPED>,
): Promise<Result> {
  return unlessStopped(
    await transact(session.platform, session, (work) => {
      work.db.later(lock({ id: session.spec.run_id }));
      return within(work);
    }),
  );
}

/**
 * `handle` works from what is `known`, and its writes leave together, behind the run's lock and a check that all of that
 * still holds. If it does not, nothing is written, and this gives null.
 */
export async function ifStillSo<Known extends Footing, Result extends object>(
  session: RunSession,
  known: Known | undefined,
  handle: Handle<Known, Result>,
): Promise<Result | null> {
  if (!known || !mayAct(known) || known.halted) return null;
  try {
    return await locked(session, (work) => {
      const open = known.reservations.map(([id]) => id).sort();
      work.db.later(stillHolds({ ...known, open: open.length > 0 ? open : null }));
      return handle(work, known);
    });
  } catch (error) {
    if (wasPresumedWrongly(error)) return null;
    throw error;
  }
}

/** As `withLiveRun`, in one round trip if what is `known` still holds, and else from what `read` gives under the lock. */
export async function onFooting<Known extends Footing, Result extends object>(
  session: RunSession,
  known: Known | undefined,
  read: (db: TenantDb) => Promise<Known>,
  handle: Handle<Known, Result>,
): Promise<Result> {
  return (
    (await ifStillSo(session, known, handle)) ??
    locked(session, async (work) => {
      const run = await read(work.db);
      return !mayAct(run) || (run.halted && (await obeyStop(work, run))) ? STOPPED : handle(work, run);
    })
  );
}

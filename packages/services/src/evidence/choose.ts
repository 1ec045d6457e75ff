import type { EvidenceScope, RunSpec } from "@remit/contracts";
import { events, logLeaves, runSpecs } from "@remit/db";
import { and, between, eq, lt, ne, type SQL, sql } from "drizzle-orm";
import { EVENT_OF_LEAF } from "../log/leaves.ts";
import { parseStored, type Source } from "./proved.ts";

/** How many positions of the log one query looks through. */
const STRIDE = 20_000;

type Period = Extract<EvidenceScope, { of: "runs" }>;

function conditionOf({ repository_id, since, until }: Period): SQL | undefined {
  const endedBefore = sql`(select e.type = 'run.finished' and e.at < ${since}::timestamptz from events e
    where e.stream = ${logLeaves.stream} order by e.seq desc limit 1)`;
  return and(
    repository_id ? sql`strpos(${runSpecs.canonical}, ${repository_id}) > 0` : undefined,
    until ? lt(events.at, new Date(until)) : undefined,
    since ? sql`${endedBefore} is not true` : undefined,
  );
}

/**
 * The runs of a scope, in the order of their first events. It goes by the ledger and the RunSpecs, which a check of the
 * whole organisation covers, and not by the table of runs, which none does.
 */
export async function* runsIn(source: Source, scope: EvidenceScope): AsyncGenerator<string> {
  if (scope.of === "run") return yield scope.run_id;
  const repository = scope.of === "runs" ? scope.repository_id : null;
  for (let first = 1; first <= source.size; first += STRIDE) {
    const rows = await source.read((db) =>
      db
        .select({ id: logLeaves.stream, spec: repository ? runSpecs.canonical : sql<null>`null` })
        .from(logLeaves)
        .leftJoin(events, EVENT_OF_LEAF)
        .leftJoin(runSpecs, eq(runSpecs.runId, logLeaves.stream))
        .where(
          and(
            between(logLeaves.position, first, Math.min(source.size, first + STRIDE - 1)),
            eq(logLeaves.seq, 1),
            ne(logLeaves.stream, db.orgId),
            scope.of === "runs" ? conditionOf(scope) : undefined,
          ),
        )
        .orderBy(logLeaves.position),
    );
    for (const { id, spec } of rows) {
      // A policy's text can hold the id of another repository.
      const named = spec === null ? undefined : (parseStored(spec) as Partial<RunSpec> | null)?.source?.repository_id;
      if (named === undefined || named === repository) yield id;
    }
  }
}

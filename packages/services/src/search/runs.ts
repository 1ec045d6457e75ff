import { Id, routes, type RunFilter, type RunMatch } from "@remit/contracts";
import { teamsWith } from "@remit/core";
import { agents, members, repositories, runs, searchCalls, searchEntries, type TenantDb } from "@remit/db";
import { and, type AnyColumn, eq, inArray, sql } from "drizzle-orm";
import { only } from "../access/scope.ts";
import { sift } from "../digest/candidates.ts";
import { isCatchingUp } from "../digest/cursor.ts";
import { type Facet, keysFor } from "../digest/keys.ts";
import { integers, uuids } from "../operation/lists.ts";
import { type Context, defineOperation } from "../operation/define.ts";
import { badCursor } from "../operation/paging.ts";
import { findRuns, shortTask } from "../runs/read.ts";
import { readable } from "../runs/rows.ts";
import { matchingCalls, ofCall } from "./calls.ts";

interface Named {
  facet: Facet;
  column: AnyColumn;
  ids: string[];
}

/** The rows behind each name. One that names nothing matches no run, just as one that the caller cannot see. */
async function resolveNames(db: TenantDb, { person, agent, repository }: RunFilter): Promise<Named[]> {
  const named: Named[] = [];
  const add = (facet: Facet, column: AnyColumn, rows: { id: string }[]): number =>
    named.push({ facet, column, ids: rows.map(({ id }) => id) });
  if (person) {
    const is = eq(Id.safeParse(person).success ? members.id : members.email, person);
    add("member", runs.startedBy, await db.select({ id: members.id }).from(members).where(is));
  }
  if (agent) add("agent", runs.agentId, await db.select({ id: agents.id }).from(agents).where(eq(agents.name, agent)));
  if (repository) {
    const is = eq(repositories.name, repository);
    add("repository", runs.repositoryId, await db.select({ id: repositories.id }).from(repositories).where(is));
  }
  return named;
}

/** The number of the first run to look at. A cursor is a run's id, since a number would tell how many other teams have. */
async function startOf(db: TenantDb, cursor: string | undefined): Promise<number> {
  const { number, book, runId } = searchEntries;
  if (!cursor) {
    const last = sql<number>`coalesce(max(${number}), 0)`;
    return only(await db.select({ last }).from(searchEntries).where(eq(book, "runs"))).last;
  }
  const id = Id.safeParse(cursor).data;
  const [entry] = id ? await db.select({ number }).from(searchEntries).where(eq(runId, id)) : [];
  if (!entry) throw badCursor();
  return entry.number - 1;
}

async function findMatching(context: Context, filter: RunFilter, highest: number, limit: number): Promise<string[]> {
  const { db } = context;
  const { command = "", file = "", tool, verdict, status } = filter;
  const named = await resolveNames(db, filter);
  if (named.some(({ ids }) => ids.length === 0)) return [];
  const keys = keysFor(db.orgId, "runs");
  const allOf = [
    ...keys.inText(command),
    ...keys.inText(file),
    ...named.flatMap(({ facet, ids }) => (ids.length === 1 ? keys.of(facet, only(ids)) : [])),
    ...(tool ? [keys.of("tool", tool)] : []),
    ...(verdict ? [keys.of("verdict", verdict)] : []),
    ...(status ? [keys.of("status", status)] : []),
  ];
  // Only to spare a small team the reading of everyone's runs. `readable` still decides.
  const teams = teamsWith(context.caller.grants, "runs:read");
  const anyOf = teams === "all" ? undefined : teams.map((team) => keys.of("team", team));
  const call = ofCall(filter);
  const run = and(
    sql`${runs.id} = entry.run_id`,
    readable(context),
    status && eq(runs.status, status),
    ...named.map(({ column, ids }) => inArray(column, ids)),
  );
  // With its limit, each part stays a look-up by key, however the planner rates it.
  const hasCall =
    call && sql`cross join lateral (select from ${searchCalls} where run_id = entry.run_id and ${call} limit 1) c`;
  return sift(db, { keys, allOf, anyOf, lowest: 1, highest }, limit, async (numbers, most) => {
    const rows = await db.execute<{ run_id: string }>(sql`
      select entry.run_id from unnest(${integers(numbers)}) with ordinality as given(number, place)
      cross join lateral (select run_id from ${searchEntries} where book = 'runs' and number = given.number limit 1) entry
      cross join lateral (select from ${runs} where ${run} limit 1) r ${hasCall}
      order by place limit ${most}`);
    return rows.map(({ run_id }) => run_id);
  });
}

async function describe(context: Context, runIds: string[], filter: RunFilter): Promise<RunMatch[]> {
  if (runIds.length === 0) return [];
  const found = await findRuns(context, sql`${runs.id} = any(${uuids(runIds)})`, [], runIds.length);
  const calls = await matchingCalls(context.db, runIds, filter);
  return found
    .sort((a, b) => runIds.indexOf(a.id) - runIds.indexOf(b.id))
    .map((run) => ({ run: { ...run, task: shortTask(run.task) }, matching_calls: 0, calls: [], ...calls.get(run.id) }));
}

export const searchRuns = defineOperation({
  ...routes.searchRuns,
  async handle(context, { cursor, limit, ...filter }) {
    const { db } = context;
    const ids = await findMatching(context, filter, await startOf(db, cursor), limit + 1);
    return {
      items: await describe(context, ids.slice(0, limit), filter),
      next_cursor: ids.length > limit ? only(ids.slice(limit - 1)) : null,
      catching_up: await isCatchingUp(db),
    };
  },
});

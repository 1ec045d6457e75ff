import type { Note, RunSpec } from "@remit/contracts";
import { agents, members, notes, repositories, runs } from "@remit/db";
import { and, eq, type SQL, sql } from "drizzle-orm";
import { found, visible } from "../access/scope.ts";
import { PERSON } from "../members/read.ts";
import type { Context } from "../operation/define.ts";
import { addressOf } from "../workspace/rows.ts";

/** The notes that a run adds to and searches. A team that shares its repository does not share what its runs learn. */
export function shelfOf({ team_id, source }: RunSpec): SQL | undefined {
  return and(eq(notes.teamId, team_id), eq(notes.repositoryId, source.repository_id), eq(notes.url, addressOf(source)));
}

/** A text search query for any of the words, since a model asks in whole sentences. */
export function anyWordOf(query: string): SQL {
  const all = sql`plainto_tsquery('english', translate(${query}, '/.<>', '    '))`;
  return sql`replace(${all}::text, ' & ', ' | ')::tsquery`;
}

export async function findNotes(
  { db, caller }: Context,
  where: SQL | undefined,
  { order = [], limit = 1 }: { order?: SQL[]; limit?: number } = {},
): Promise<Note[]> {
  const rows = await db
    .select({ row: notes, name: repositories.name, url: repositories.url, agent: agents.name, by: PERSON })
    .from(notes)
    .innerJoin(repositories, eq(repositories.id, notes.repositoryId))
    .innerJoin(runs, eq(runs.id, notes.runId))
    .innerJoin(agents, eq(agents.id, runs.agentId))
    .leftJoin(members, eq(members.id, notes.acceptedBy))
    .where(and(visible(caller, "runs:read", notes.teamId), where))
    .orderBy(...order)
    .limit(limit);
  return rows.map(({ row, name, url, agent, by }) => ({
    id: row.id,
    text: row.text,
    status: row.status,
    tainted: row.tainted,
    repository: name,
    url: row.url || null,
    moved: row.url !== (url ?? ""),
    team_id: row.teamId,
    agent,
    run_id: row.runId,
    written_at: row.createdAt.toISOString(),
    accepted: by && row.acceptedAt && { by, at: row.acceptedAt.toISOString() },
  }));
}

export async function readableNote({ db, caller }: Context, id: string): Promise<typeof notes.$inferSelect> {
  const own = and(eq(notes.id, id), visible(caller, "runs:read", notes.teamId));
  return found(await db.select().from(notes).where(own).for("no key update"), "such note");
}

/** An archived repository too, since its notes stay. */
export async function readableRepository({ db, caller }: Context, name: string): Promise<string> {
  const readable = visible(caller, "runs:read", repositories.teamId, repositories.sharedWith);
  const rows = await db
    .select({ id: repositories.id })
    .from(repositories)
    .where(and(eq(repositories.name, name), readable));
  return found(rows, `repository ${name}`).id;
}

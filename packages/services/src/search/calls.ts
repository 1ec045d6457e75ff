import type { MatchedCall, RunFilter, RunMatch } from "@remit/contracts";
import { searchCalls, type TenantDb } from "@remit/db";
import { and, type AnyColumn, eq, or, type SQL, sql } from "drizzle-orm";
import { fold } from "../digest/keys.ts";
import { uuids } from "../operation/lists.ts";
import { holds, spells } from "../trail/any-case.ts";

const CALLS_SHOWN = 3;
const TEXTS_SHOWN = 3;
const TEXT_SHOWN = 300;
const TEXT_BEFORE = 60;

/** A query for those of the texts that hold any of the parts. */
function holding(texts: AnyColumn, parts: string[]): SQL {
  const any = or(...parts.map((part) => holds(sql`one`, part))) ?? sql`false`;
  return sql`select one from unnest(${texts}) as texts(one) where ${any}`;
}

/** A condition on `search_calls`, or undefined if the search asks nothing of a call. */
export function ofCall({ command, file, tool, verdict }: RunFilter): SQL | undefined {
  const has = (texts: AnyColumn, part: string): SQL => sql`exists (${holding(texts, [part])})`;
  return and(
    verdict && eq(searchCalls.verdict, verdict),
    tool ? spells(searchCalls.tool, tool) : undefined,
    command ? has(searchCalls.commands, command) : undefined,
    // The gate cannot know which words of a command are files.
    file ? or(has(searchCalls.files, file), has(searchCalls.commands, file)) : undefined,
  );
}

/** The stretch of a long text in which the first match lies. */
function excerpt(text: string, parts: string[]): string {
  if (text.length <= TEXT_SHOWN) return text;
  const at = parts.map((part) => fold(text).indexOf(fold(part))).find((place) => place >= 0) ?? 0;
  const from = Math.max(0, Math.min(at - TEXT_BEFORE, text.length - TEXT_SHOWN));
  const stretch = text.slice(from, from + TEXT_SHOWN).toWellFormed();
  return `${from > 0 ? "…" : ""}${stretch}${from + TEXT_SHOWN < text.length ? "…" : ""}`;
}

type CallRow = Omit<MatchedCall, "matched"> & { run_id: string; total: number; files: string[]; commands: string[] };

/** For each of the runs that has any, the calls that match. */
export async function matchingCalls(
  db: TenantDb,
  runIds: string[],
  filter: RunFilter,
): Promise<Map<string, Omit<RunMatch, "run">>> {
  const found = new Map<string, Omit<RunMatch, "run">>();
  const condition = ofCall(filter);
  if (!condition) return found;
  const parts = [filter.command, filter.file].filter((part) => part !== undefined);
  const shown = (texts: AnyColumn, wanted: string[]): SQL =>
    parts.length > 0 ? sql`array(${holding(texts, wanted)} limit ${TEXTS_SHOWN})` : sql`${texts}[:${TEXTS_SHOWN}]`;
  const rows = await db.execute<{ call: CallRow }>(sql`
    select to_json(c) as call from unnest(${uuids(runIds)}) as given(id) cross join lateral (
      select run_id, seq, call_id, at, tool, verdict, count(*) over () as total,
        ${shown(searchCalls.files, filter.file ? [filter.file] : [])} as files,
        ${shown(searchCalls.commands, parts)} as commands
      from ${searchCalls} where run_id = given.id and ${condition} order by seq limit ${CALLS_SHOWN}
    ) c`);
  for (const { call } of rows) {
    const { run_id, total, files, commands, at, ...rest } = call;
    const matched = [
      ...files.map((text) => ({ kind: "file" as const, text: excerpt(text, parts) })),
      ...commands.map((text) => ({ kind: "command" as const, text: excerpt(text, parts) })),
    ].slice(0, TEXTS_SHOWN);
    const calls = [...(found.get(run_id)?.calls ?? []), { ...rest, at: new Date(at).toISOString(), matched }];
    found.set(run_id, { matching_calls: total, calls });
  }
  return found;
}

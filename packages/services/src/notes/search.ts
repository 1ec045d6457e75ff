import { NOTE_LIMITS, type RunSpec } from "@remit/contracts";
import { count } from "@remit/core/report";
import { notes, type TenantDb } from "@remit/db";
import { and, desc, eq, sql } from "drizzle-orm";
import type { CallResult } from "../exchanges/calls.ts";
import { anyWordOf, shelfOf } from "./rows.ts";

export async function searchNotes(db: TenantDb, spec: RunSpec, query: string): Promise<CallResult> {
  const words = query.trim() === "" ? undefined : anyWordOf(query.replaceAll("\0", " ").toWellFormed());
  const newestId = sql<string>`(array_agg(${notes.id} order by ${notes.createdAt} desc))[1]`;
  const newest = sql`max(${notes.createdAt})`.mapWith(notes.createdAt);
  const rows = await db
    .select({ id: newestId, at: newest, text: notes.text })
    .from(notes)
    .where(and(shelfOf(spec), eq(notes.status, "kept"), words && sql`${notes.words} @@ ${words}`))
    // A person may accept the same words from several runs, and those must not crowd out the rest.
    .groupBy(notes.text, notes.words)
    .orderBy(...(words ? [desc(sql`ts_rank(${notes.words}, ${words})`)] : []), desc(newest))
    .limit(NOTE_LIMITS.found);
  if (rows.length === 0) return { text: "No note matches.", isError: false };
  // As JSON, so that one note cannot pose as several.
  const lines = rows.map(({ at, text }) => JSON.stringify({ written: at.toISOString().slice(0, 10), text }));
  const recorded = `Gave ${count(rows.length, "note")}: ${rows.map(({ id }) => id).join(", ")}.`;
  return { text: lines.join("\n"), isError: false, recorded };
}

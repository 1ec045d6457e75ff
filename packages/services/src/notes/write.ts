import { NOTE_LIMITS, type RunSpec } from "@remit/contracts";
import { identifiersIn, type ToolAnswer } from "@remit/core";
import { inAll } from "@remit/core/report";
import { notes } from "@remit/db";
import { and, eq } from "drizzle-orm";
import { only } from "../access/scope.ts";
import { NOW } from "../operation/clock.ts";
import { countRows } from "../operation/count.ts";
import { takeTurn } from "../operation/locks.ts";
import type { Work } from "../operation/transact.ts";
import type { RunRow } from "../runs/rows.ts";
import { addressOf } from "../workspace/rows.ts";
import { shelfOf } from "./rows.ts";

const refused = (why: string): ToolAnswer => ({ text: `The note was not kept. ${why}`, isError: true });

/** Lock the run first, so that its taint is that of this moment. */
export async function writeNote({ db, redactor }: Work, run: RunRow, spec: RunSpec, said: string): Promise<ToolAnswer> {
  const identifiers = identifiersIn(said);
  if (identifiers.length > 0) {
    return refused(`It holds ${inAll(identifiers)}, and notes take no personal identifier. Write it without.`);
  }
  const text = redactor.text(said).trim();
  if (text === "") return refused("It is empty.");
  const tainted = run.tainted !== null || run.tier === "untrusted";
  const status = tainted ? "waiting" : "kept";

  await takeTurn(db, `notes/${run.repositoryId}`);
  const alike = and(shelfOf(spec), eq(notes.status, status));
  // A tainted run is told only of its own, or it could test for what others wrote.
  const twin = and(alike, eq(notes.text, text), tainted ? eq(notes.runId, run.id) : undefined);
  if ((await countRows(db, notes, twin)) > 0) return { text: "There is such a note already.", isError: false };
  if ((await countRows(db, notes, eq(notes.runId, run.id))) >= NOTE_LIMITS.ofRun) {
    return refused(`A run may write ${NOTE_LIMITS.ofRun} notes, and this one has.`);
  }
  if ((await countRows(db, notes, alike)) >= NOTE_LIMITS[status]) {
    return refused(
      `The repository has its limit of ${NOTE_LIMITS[status]} ${status} notes. A person must forget some.`,
    );
  }

  const place = { runId: run.id, teamId: run.teamId, repositoryId: run.repositoryId, url: addressOf(spec.source) };
  const { id } = only(
    await db
      .insert(notes)
      .values({ ...place, text, status, tainted, createdAt: NOW })
      .returning({ id: notes.id }),
  );
  const lead = tainted
    ? `The note ${id} waits for a person's review, because this run has read what an outsider could have written.`
    : `The note ${id} is kept.`;
  return { text: text === said.trim() ? lead : `${lead} A secret in it was redacted.`, isError: false };
}

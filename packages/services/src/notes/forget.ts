import { routes } from "@remit/contracts";
import { notes, runs } from "@remit/db";
import { and, eq, type SQL } from "drizzle-orm";
import { authorise, visible } from "../access/scope.ts";
import { lockForgetting } from "../forgetting/erased.ts";
import { holdOver, IS_HELD } from "../forgetting/holds.ts";
import { type Context, defineOperation } from "../operation/define.ts";
import { readableNote, readableRepository } from "./rows.ts";

/** All of them or, if a legal hold covers the run of any, none. */
async function forget(
  { db, audit }: Context,
  repositoryId: string,
  chosen: SQL | undefined,
): Promise<{ forgotten: number }> {
  const [held] = await db
    .select({ id: runs.id })
    .from(notes)
    .innerJoin(runs, eq(runs.id, notes.runId))
    .where(and(chosen, IS_HELD))
    .limit(1);
  const hold = held && (await holdOver(db, repositoryId, held.id));
  if (hold) throw hold;
  const ids = (await db.delete(notes).where(chosen).returning({ id: notes.id })).map(({ id }) => id);
  if (ids.length > 0) audit({ type: "note.forgotten", payload: { repository_id: repositoryId, ids } });
  return { forgotten: ids.length };
}

export const forgetNote = defineOperation({
  ...routes.forgetNote,
  async handle(context, { note_id }) {
    await lockForgetting(context.db);
    const { teamId, repositoryId } = await readableNote(context, note_id);
    authorise(context.caller, "notes:manage", teamId);
    return forget(context, repositoryId, eq(notes.id, note_id));
  },
});

export const forgetNotes = defineOperation({
  ...routes.forgetNotes,
  async handle(context, { name, status }) {
    await lockForgetting(context.db);
    const id = await readableRepository(context, name);
    const own = visible(context.caller, "notes:manage", notes.teamId);
    return forget(context, id, and(eq(notes.repositoryId, id), own, status && eq(notes.status, status)));
  },
});

import { NOTE_LIMITS, RemitError, routes } from "@remit/contracts";
import { notes } from "@remit/db";
import { and, eq } from "drizzle-orm";
import { authorise, only, refuseService } from "../access/scope.ts";
import { NOW } from "../operation/clock.ts";
import { countRows } from "../operation/count.ts";
import { defineOperation } from "../operation/define.ts";
import { takeTurn } from "../operation/locks.ts";
import { readSpec } from "../runs/rows.ts";
import { findNotes, readableNote, shelfOf } from "./rows.ts";

export const acceptNote = defineOperation({
  ...routes.acceptNote,
  async handle(context, { note_id: id }) {
    const { db, caller, audit } = context;
    const { teamId, repositoryId, runId, status } = await readableNote(context, id);
    authorise(caller, "notes:manage", teamId);
    refuseService(caller, "accept a note");
    if (status === "waiting") {
      await takeTurn(db, `notes/${repositoryId}`);
      const kept = and(shelfOf((await readSpec(db, runId)).spec), eq(notes.status, "kept"));
      if ((await countRows(db, notes, kept)) >= NOTE_LIMITS.kept) {
        throw new RemitError(
          "conflict",
          `The repository has its limit of ${NOTE_LIMITS.kept} notes. Forget some first.`,
        );
      }
      await db
        .update(notes)
        .set({ status: "kept", acceptedBy: caller.member.id, acceptedAt: NOW })
        .where(eq(notes.id, id));
      audit({ type: "note.accepted", payload: { id, repository_id: repositoryId } });
    }
    return only(await findNotes(context, eq(notes.id, id)));
  },
});

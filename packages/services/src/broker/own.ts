import type { RunSpec } from "@remit/contracts";
import { searchNotes } from "../notes/search.ts";
import { writeNote } from "../notes/write.ts";
import type { Work } from "../operation/transact.ts";
import type { RunRow } from "../runs/rows.ts";
import { type Errand, markSent } from "./claim.ts";
import { type CallRow, settleCall } from "./settle.ts";

/** Makes a call to one of Remit's own tools. Its effect and its result share a commit, so its outcome is never unknown. */
export async function answerOwn(work: Work, run: RunRow, spec: RunSpec, call: CallRow, errand: Errand): Promise<void> {
  const { text = "", query = "" } = errand.input as { text?: string; query?: string };
  await markSent(work, run, errand, 0);
  const answer =
    errand.route.tool === "write" ? await writeNote(work, run, spec, text) : await searchNotes(work.db, spec, query);
  await settleCall(work, run, call, { ...answer, outcome: "answered" });
}

import { acceptNote } from "./accept.ts";
import { forgetNote, forgetNotes } from "./forget.ts";
import { exportNotes, listNotes } from "./read.ts";

export const noteOperations = { listNotes, acceptNote, exportNotes, forgetNote, forgetNotes };

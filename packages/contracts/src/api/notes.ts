import { z } from "zod";
import { Note, NoteStatus } from "../notes.ts";
import { Id, Name, text } from "../primitives.ts";
import { Bytes, page, PageQuery, route } from "./route.ts";

const OneNote = z.strictObject({ note_id: Id });
const Forgotten = z.object({ forgotten: z.int() });

export const noteRoutes = {
  listNotes: route({
    method: "GET",
    path: "/notes",
    summary: "List the notes that agents have written, newest first",
    permission: "runs:read",
    input: z.strictObject({
      ...PageQuery,
      repository: Name.optional(),
      status: NoteStatus.optional(),
      search: text(200).optional(),
    }),
    output: page(Note),
  }),
  acceptNote: route({
    method: "POST",
    path: "/notes/{note_id}/accept",
    summary: "Let later runs find a note that waits for review. A service token cannot",
    permission: "notes:manage",
    input: OneNote,
    output: Note,
  }),
  exportNotes: route({
    method: "GET",
    path: "/repositories/{name}/notes.jsonl",
    summary: "Download a repository's notes as JSON Lines, oldest first",
    permission: "runs:read",
    input: z.strictObject({ name: Name }),
    output: Bytes,
    gives: "application/jsonl",
    savedAs: "{name}-notes.jsonl",
  }),
  forgetNote: route({
    method: "DELETE",
    path: "/notes/{note_id}",
    summary: "Delete a note for good",
    permission: "notes:manage",
    input: OneNote,
    output: Forgotten,
  }),
  forgetNotes: route({
    method: "DELETE",
    path: "/repositories/{name}/notes",
    summary: "Delete a repository's notes for good, or only those with one status",
    permission: "notes:manage",
    input: z.strictObject({ name: Name, status: NoteStatus.optional() }),
    output: Forgotten,
  }),
};

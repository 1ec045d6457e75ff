import { z } from "zod";
import { Id, Person, Timestamp } from "./primitives.ts";

export const NOTE_LIMITS = {
  characters: 2000,
  ofRun: 20,
  /** These two are for a repository. They are apart, so that strangers' runs cannot leave a team's own no room. */
  kept: 1000,
  waiting: 200,
  found: 10,
} as const;

/** A search finds only those that are `kept`. */
export const NoteStatus = z.enum(["waiting", "kept"]);
export type NoteStatus = z.infer<typeof NoteStatus>;

export const Note = z.object({
  id: Id,
  /** The agent's own words, redacted. */
  text: z.string(),
  status: NoteStatus,
  /** Its run was untrusted, or had read what an outsider wrote. */
  tainted: z.boolean(),
  repository: z.string(),
  /** The repository's address when it was written. Null for an upload. */
  url: z.string().nullable(),
  /** The repository has another address now, so no run finds it. */
  moved: z.boolean(),
  team_id: Id,
  agent: z.string(),
  run_id: Id,
  written_at: Timestamp,
  accepted: z.object({ by: Person, at: Timestamp }).nullable(),
});
export type Note = z.infer<typeof Note>;

const OfRepository = z.object({ repository_id: Id });

/** None has a note's text, which could then never be forgotten. */
export const NOTE_PAYLOADS = {
  "note.accepted": OfRepository.extend({ id: Id }),
  "note.forgotten": OfRepository.extend({ ids: z.array(Id) }),
  "note.exported": OfRepository.extend({ count: z.int() }),
} as const;

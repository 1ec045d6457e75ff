import { z } from "zod";
import { Id, Person, Sha256, Timestamp } from "./primitives.ts";

/** A `file` is one that the agent left in its output folder. */
export const ArtifactKind = z.enum(["diff", "log", "file"]);
export type ArtifactKind = z.infer<typeof ArtifactKind>;

/** Why an artifact is quarantined. It never holds the secret. */
export const Finding = z.object({
  cause: z.enum(["secret", "denied_path", "unreadable"]),
  path: z.string(),
  line: z.int().nullable(),
  detail: z.string(),
});
export type Finding = z.infer<typeof Finding>;

/** `run` is for whoever may read the run. `restricted` is for its owner and those who may release it, until one does. */
const ArtifactAccess = z.enum(["run", "restricted"]);
type ArtifactAccess = z.infer<typeof ArtifactAccess>;

/** An artifact as the ledger has it. An event with no `owner` means the run's starter, and with no `access`, `run`. */
export const StoredArtifact = z.object({
  kind: ArtifactKind,
  /** A file's place in the output folder. */
  path: z.string().optional(),
  size: z.int(),
  sha256: Sha256,
  owner: Id.optional(),
  access: ArtifactAccess.optional(),
  /** There are some exactly when it is quarantined. */
  findings: z.array(Finding).optional(),
});
export type StoredArtifact = z.infer<typeof StoredArtifact>;

/** An artifact as it stands now. */
export const Artifact = StoredArtifact.pick({ kind: true, path: true, size: true, sha256: true }).extend({
  owner: Id,
  access: ArtifactAccess,
  /** It has findings, and nobody has released it. */
  quarantined: z.boolean(),
});
export type Artifact = z.infer<typeof Artifact>;

export const ArtifactDetail = Artifact.extend({
  findings: z.array(Finding),
  released: z.object({ by: Person, at: Timestamp }).nullable(),
  /** Why the caller may not read it, even for review. Null if they may. */
  cannot_read: z.string().nullable(),
});
export type ArtifactDetail = z.infer<typeof ArtifactDetail>;

/** Where in a sandbox an agent leaves the files that are to be kept. */
export const OUTPUT_FOLDER = "/output";

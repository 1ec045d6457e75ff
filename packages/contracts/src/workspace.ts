import { z } from "zod";
import { Id, Person, Sha256, Timestamp } from "./primitives.ts";

/** A `script` is a file that a hook's or a server's command names, and an `import` one that instructions name. */
export const ConfigKind = z.enum(["instructions", "import", "settings", "hook", "script", "skill", "sub_agent", "mcp"]);
export type ConfigKind = z.infer<typeof ConfigKind>;

/** One file of a repository's agent configuration. A link has the digest and the size of what it leads to. */
export const ConfigEntry = z.object({
  path: z.string(),
  kind: ConfigKind,
  sha256: Sha256,
  size: z.int(),
  executable: z.boolean(),
});
export type ConfigEntry = z.infer<typeof ConfigEntry>;

/** `text` is null for a file that is not text. */
export const ConfigFile = ConfigEntry.extend({ text: z.string().nullable() });
export type ConfigFile = z.infer<typeof ConfigFile>;

/** What approving a manifest switches on, and what it holds that Remit never applies. */
export const ConfigEffect = z.object({
  kind: z.enum(["hook", "mcp", "skill", "sub_agent", "instructions", "ignored"]),
  path: z.string(),
  /** Null for any. */
  harness: z.enum(["claude-code", "codex"]).nullable(),
  name: z.string(),
  /** A command, a description, or why it is ignored. */
  detail: z.string(),
});
export type ConfigEffect = z.infer<typeof ConfigEffect>;

export const ManifestStatus = z.enum(["pending", "approved", "rejected"]);
export type ManifestStatus = z.infer<typeof ManifestStatus>;

export const Manifest = z.object({
  id: Id,
  repository: z.object({ id: Id, name: z.string(), team_id: Id }),
  /** The address that it was fetched from, or null for an upload. An approval holds for no other. */
  url: z.string().nullable(),
  /** SHA-256 over the canonical JSON of its entries. */
  digest: Sha256,
  status: ManifestStatus,
  /** Where it was first seen. */
  commit: z.string(),
  run_id: Id,
  captured_at: Timestamp,
  files: z.int(),
  /** Whether it has a hook or an MCP server. */
  executes: z.boolean(),
  decided: z.object({ by: Person, at: Timestamp }).nullable(),
});
export type Manifest = z.infer<typeof Manifest>;

export const ConfigChange = ConfigEntry.extend({
  change: z.enum(["added", "changed", "removed", "unchanged"]),
  /** A unified diff. Of an unchanged file it is empty. */
  diff: z.string(),
  text: z.string().nullable(),
});
export type ConfigChange = z.infer<typeof ConfigChange>;

export const ManifestReview = Manifest.extend({
  /** The approved manifest that `changes` are counted from. */
  compared_with: z.object({ id: Id, digest: Sha256 }).nullable(),
  changes: z.array(ConfigChange),
  effects: z.array(ConfigEffect),
});
export type ManifestReview = z.infer<typeof ManifestReview>;

/** What a run made of its repository's own configuration. Only `approved` and `text_only` put any of it to use. */
export const WorkspaceTrust = z.object({
  state: z.enum(["approved", "text_only", "unreviewed", "rejected", "fork", "unreadable"]),
  message: z.string(),
  /** Null for `fork` and `unreadable`, which cannot be reviewed. */
  manifest_id: Id.nullable(),
  digest: Sha256.nullable(),
});
export type WorkspaceTrust = z.infer<typeof WorkspaceTrust>;

/** Why a run counts as having read what an outsider wrote. */
export const Taint = z.object({
  source: z.enum(["tier", "trigger", "connection", "run"]),
  /** Of the trigger or the connection, or the id of the earlier run. */
  name: z.string(),
});
export type Taint = z.infer<typeof Taint>;

const OfManifest = z.object({ id: Id, repository_id: Id, repository: z.string(), digest: Sha256 });

export const WORKSPACE_PAYLOADS = {
  "workspace.review_needed": OfManifest.extend({ run_id: Id }),
  "workspace.approved": OfManifest,
  /** Also when an approval is withdrawn. */
  "workspace.rejected": OfManifest,
  "workspace.text_trust_changed": z.object({ repository_id: Id, repository: z.string(), trusted: z.boolean() }),
} as const;

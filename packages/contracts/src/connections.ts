import { z } from "zod";
import { ConnectionModels, ConnectionSettings, ConnectionType } from "./connection-document.ts";
import { OfferedTool } from "./mcp.ts";
import { Id, Person, Sha256, Timestamp } from "./primitives.ts";
import { Managed, Shared } from "./resources.ts";

export const STALE_AFTER_DAYS = 90;

/** What a test of a connection showed, and what it could not. */
export const ConnectionTest = z.object({
  ok: z.boolean(),
  established: z.array(z.string()),
  not_established: z.array(z.string()),
  /** What failed, and what to do about it. */
  problem: z.string().nullable(),
  at: Timestamp,
});
export type ConnectionTest = z.infer<typeof ConnectionTest>;

export const Connection = z.object({
  id: Id,
  name: z.string(),
  team_id: Id,
  /** The one person whose runs can use it, or null if it is its team's. */
  person: Person.nullable(),
  type: ConnectionType,
  base_url: z.string(),
  settings: ConnectionSettings,
  header_names: z.array(z.string()),
  models: ConnectionModels,
  secret_set_at: Timestamp,
  /** Its credential is older than 90 days. */
  stale: z.boolean(),
  status: z.enum(["ready", "needs_authorisation", "revoked"]),
  /** For an MCP server that has been listed: how many tools are accepted, and whether a change awaits review. */
  tools: z.object({ count: z.int(), changed: z.boolean() }).nullable(),
  /** Since it was last changed. */
  last_test: ConnectionTest.nullable(),
  /** Whether the caller may change, test and authorise it. */
  can_change: z.boolean(),
  production: z.boolean(),
  untrusted: z.boolean(),
  read_only_tools: z.array(z.string()),
  ...Shared,
  ...Managed,
});
export type Connection = z.infer<typeof Connection>;

export const ToolChange = z.object({
  name: z.string(),
  change: z.enum(["added", "removed", "changed"]),
  /** A unified diff of its description and schema. */
  diff: z.string(),
});
export type ToolChange = z.infer<typeof ToolChange>;

export const ConnectionTools = z.object({
  /** What new runs are given. */
  tools: z.array(OfferedTool),
  taken_at: Timestamp.nullable(),
  /** What the server has listed since, until someone accepts it by its digest. */
  pending: z.object({ digest: Sha256, taken_at: Timestamp, changes: z.array(ToolChange) }).nullable(),
});
export type ConnectionTools = z.infer<typeof ConnectionTools>;

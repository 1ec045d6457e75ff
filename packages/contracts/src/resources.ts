import { z } from "zod";
import { AgentDocument, ConnectionModels, ConnectionType } from "./documents.ts";
import { Grant } from "./permissions.ts";
import { FrozenPolicy } from "./policy.ts";
import { Id, Timestamp } from "./primitives.ts";
import { Person } from "./runs.ts";

const Version = z.object({ version: z.int(), published_by: Person.nullable(), published_at: Timestamp });

export const AgentVersion = Version.extend({ document: AgentDocument });
export type AgentVersion = z.infer<typeof AgentVersion>;

export const Agent = AgentVersion.extend({ id: Id, name: z.string(), team_id: Id });
export type Agent = z.infer<typeof Agent>;

export const Policy = FrozenPolicy.extend({ ...Version.shape, id: Id });
export type Policy = z.infer<typeof Policy>;

export const Connection = z.object({
  id: Id,
  name: z.string(),
  team_id: Id,
  type: ConnectionType,
  base_url: z.string(),
  header_names: z.array(z.string()),
  models: ConnectionModels,
  secret_set_at: Timestamp,
});
export type Connection = z.infer<typeof Connection>;

/** A repository with no `url` is one that is uploaded from people's machines. */
export const Repository = z.object({
  id: Id,
  name: z.string(),
  team_id: Id,
  url: z.string().nullable(),
  created_at: Timestamp,
});
export type Repository = z.infer<typeof Repository>;

export const Team = z.object({ id: Id, slug: z.string(), name: z.string() });
export type Team = z.infer<typeof Team>;

export const Member = Person.extend({ email: z.string(), active: z.boolean(), grants: z.array(Grant) });
export type Member = z.infer<typeof Member>;

export const Organisation = z.object({
  id: Id,
  slug: z.string(),
  name: z.string(),
  /** Whether running on a new URL or path registers it. */
  allow_new_repositories: z.boolean(),
  /** A policy that every run must meet besides its agent's. */
  baseline_policy: z.string().nullable(),
});
export type Organisation = z.infer<typeof Organisation>;

export const Token = z.object({
  id: Id,
  name: z.string(),
  created_at: Timestamp,
  expires_at: Timestamp,
  last_used_at: Timestamp.nullable(),
});
export type Token = z.infer<typeof Token>;

export const AppliedResource = z.object({
  kind: z.string(),
  name: z.string(),
  change: z.enum(["created", "updated", "unchanged"]),
  version: z.int().nullable(),
});
export type AppliedResource = z.infer<typeof AppliedResource>;

import { z } from "zod";
import { AgentDocument } from "./documents.ts";
import { Origin } from "./origin.ts";
import { Grant, Permission } from "./permissions.ts";
import { FrozenPolicy } from "./policy.ts";
import { Id, Person, Timestamp } from "./primitives.ts";

const Version = z.object({
  version: z.int(),
  published_by: Person.nullable(),
  published_at: Timestamp,
  /** The file that this version was applied from. */
  origin: Origin.nullable(),
});

/** The file that the resource was last applied from. Applying it again undoes any change made elsewhere. */
export const Managed = { managed_by: Origin.nullable() };

/** Other teams that may see it and use it. */
export const Shared = { shared_with: z.array(Id) };

export const AgentVersion = Version.extend({ document: AgentDocument });
export type AgentVersion = z.infer<typeof AgentVersion>;

export const Agent = AgentVersion.extend({ id: Id, name: z.string(), team_id: Id, ...Managed });
export type Agent = z.infer<typeof Agent>;

export const Policy = FrozenPolicy.extend({ ...Version.shape, id: Id, ...Managed });
export type Policy = z.infer<typeof Policy>;

/** A repository with no `url` is one that is uploaded from people's machines. */
export const Repository = z.object({
  id: Id,
  name: z.string(),
  team_id: Id,
  url: z.string().nullable(),
  /** The connection that it names. With none, a run takes one of its team's that covers the address, if there is one. */
  connection: z.string().nullable(),
  /** Whether plain instruction text on its default branch is used without review. */
  trusts_text: z.boolean(),
  created_at: Timestamp,
  ...Shared,
  ...Managed,
});
export type Repository = z.infer<typeof Repository>;

export const Team = z.object({ id: Id, slug: z.string(), name: z.string() });
export type Team = z.infer<typeof Team>;

export const Member = Person.extend({
  /** Empty for a service token. */
  email: z.string(),
  active: z.boolean(),
  grants: z.array(Grant),
  /** `provider` is someone whose account was made by the organisation's identity provider, and works only there. */
  account: z.enum(["own", "provider", "service"]),
  /** Whether an identity at the provider is tied to them. */
  sso_linked: z.boolean(),
  last_signed_in_at: Timestamp.nullable(),
});
export type Member = z.infer<typeof Member>;

export const Organisation = z.object({
  id: Id,
  slug: z.string(),
  name: z.string(),
  /** Whether running on a new URL or path registers it. */
  allow_new_repositories: z.boolean(),
  /** A policy that every run must meet besides its agent's. */
  baseline_policy: z.string().nullable(),
  closed_at: Timestamp.nullable(),
});
export type Organisation = z.infer<typeof Organisation>;

export const Token = z.object({
  id: Id,
  name: z.string(),
  created_at: Timestamp,
  expires_at: Timestamp,
  last_used_at: Timestamp.nullable(),
  /** Null for all that its holder may do. */
  scopes: z.array(Permission).nullable(),
});
export type Token = z.infer<typeof Token>;

export const ServiceToken = Token.extend({
  /** The id under which its runs and votes are recorded. */
  member_id: Id,
  grants: z.array(Grant),
  production: z.boolean(),
  /** Who answers for it. In an approval it counts as whoever made it. */
  owner: Person.extend({ active: z.boolean() }),
});
export type ServiceToken = z.infer<typeof ServiceToken>;

export const AppliedResource = z.object({
  kind: z.string(),
  name: z.string(),
  change: z.enum(["created", "updated", "unchanged", "archived", "restored"]),
  version: z.int().nullable(),
  /** In a dry run, the change as a unified diff of the resource's YAML. */
  diff: z.string().optional(),
  /** A signing secret that was generated for it. It is never shown again. */
  secret: z.string().optional(),
});
export type AppliedResource = z.infer<typeof AppliedResource>;

/** In the order in which they can be applied: each refers only to those before it. */
export const ResourceKind = z.enum(["Connection", "Policy", "Repository", "Skill", "Agent", "Trigger", "Webhook"]);
export type ResourceKind = z.infer<typeof ResourceKind>;

export const ResourceText = z.object({
  kind: ResourceKind,
  name: z.string(),
  version: z.int().nullable(),
  yaml: z.string(),
  ...Managed,
});
export type ResourceText = z.infer<typeof ResourceText>;

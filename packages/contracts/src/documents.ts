import { z } from "zod";
import { ConnectionDocument, ModelName } from "./connection-document.ts";
import { AGENT_DEPENDENCIES } from "./dependencies.ts";
import { CustomHarness, Harness } from "./harness.ts";
import { LocalServerDocument } from "./mcp.ts";
import { BudgetDocument, PolicyDocument } from "./policy.ts";
import { DocumentVersion, HttpUrl, Name, Production, Slug, text } from "./primitives.ts";
import { AGENT_SKILLS, SkillDocument } from "./skills.ts";
import { TriggerDocument } from "./trigger-document.ts";
import { WebhookDocument } from "./webhook-document.ts";

export const AgentDocument = z.strictObject({
  kind: z.literal("Agent"),
  version: DocumentVersion,
  name: Name,
  team: Slug.optional(),
  description: text(1000).optional(),
  production: Production,
  harness: Harness,
  /** For `harness: custom`. */
  custom: CustomHarness.optional(),
  model: ModelName,
  connection: Name,
  /** The MCP servers and package registries that it may use. */
  connections: z.array(Name).max(20).optional(),
  /** Whether whoever starts a run may add connections of their own, beyond those that fetch and publish. */
  personal_connections: z.boolean().optional(),
  /** MCP servers that need no credential, and run inside the sandbox. */
  mcp_servers: z.array(LocalServerDocument).max(10).optional(),
  /** Of its MCP servers' tools it is given only those that match, such as `mcp__tickets__get_*`. */
  only_tools: z.array(text(200).min(1)).min(1).max(200).optional(),
  ...AGENT_DEPENDENCIES,
  ...AGENT_SKILLS,
  /** Whether it gets tools to keep notes between its runs on a repository, and to search them. */
  notes: z.boolean().optional(),
  policy: Name,
  instructions: text(50_000).optional(),
  /** Can only tighten the policies' budget. */
  budget: BudgetDocument.optional(),
});
export type AgentDocument = z.infer<typeof AgentDocument>;

export const RepositoryDocument = z.strictObject({
  kind: z.literal("Repository"),
  version: DocumentVersion,
  name: Name,
  team: Slug.optional(),
  url: HttpUrl,
  /** The git or github connection that fetches it and publishes to it. */
  connection: Name.optional(),
});
export type RepositoryDocument = z.infer<typeof RepositoryDocument>;

export const ResourceDocument = z.discriminatedUnion("kind", [
  ConnectionDocument,
  PolicyDocument,
  AgentDocument,
  RepositoryDocument,
  SkillDocument,
  TriggerDocument,
  WebhookDocument,
]);
export type ResourceDocument = z.infer<typeof ResourceDocument>;

/** A fault in a resource file. Lines and columns count from 1. */
export const DocumentIssue = z.object({
  file: z.string(),
  line: z.int(),
  column: z.int(),
  message: z.string(),
});
export type DocumentIssue = z.infer<typeof DocumentIssue>;

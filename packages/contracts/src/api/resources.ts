import { z } from "zod";
import { AgentDocument, RepositoryDocument } from "../documents.ts";
import { Origin, PruneScope } from "../origin.ts";
import { Name, text } from "../primitives.ts";
import { Agent, AgentVersion, AppliedResource, Repository, ResourceKind, ResourceText } from "../resources.ts";
import { page, PageQuery, route } from "./route.ts";

const AnyPage = z.strictObject(PageQuery);
const Named = z.strictObject({ name: Name });

/** Refuse the write if the name is taken, as a form for a new resource wants. */
export const CreateOnly = { create_only: z.boolean().default(false) };

export const resourceRoutes = {
  apply: route({
    method: "POST",
    path: "/apply",
    summary: "Create or update the resources in YAML files, all or nothing. Each needs its own write permission",
    permission: "agents:write",
    input: z.strictObject({
      files: z.array(z.strictObject({ name: text(500), content: z.string(), origin: Origin.optional() })).max(200),
      /** Change nothing, and give each resource's `diff`. */
      dry_run: z.boolean().default(false),
      /** Archive what was last applied from these places and is not in `files`. */
      prune: z.array(PruneScope).max(200).default([]),
    }),
    output: z.object({ resources: z.array(AppliedResource), warnings: z.array(z.string()) }),
  }),
  listResources: route({
    method: "GET",
    path: "/resources",
    summary: "List resources as the YAML that `apply` takes, by kind and then by name. Secrets are never shown",
    permission: "agents:read",
    input: z.strictObject({
      ...PageQuery,
      kind: ResourceKind.optional(),
      name: Name.optional(),
      state: z.enum(["active", "archived"]).default("active"),
    }),
    output: page(ResourceText),
  }),
  listAgents: route({
    method: "GET",
    path: "/agents",
    summary: "List agents by name",
    permission: "agents:read",
    input: AnyPage,
    output: page(Agent),
  }),
  listAgentVersions: route({
    method: "GET",
    path: "/agents/{name}/versions",
    summary: "List an agent's versions, newest first",
    permission: "agents:read",
    input: Named.extend(PageQuery),
    output: page(AgentVersion),
  }),
  saveAgent: route({
    method: "PUT",
    path: "/agents/{name}",
    summary: "Create an agent, or publish its next version",
    permission: "agents:write",
    input: AgentDocument.omit({ kind: true }).extend(CreateOnly),
    output: AppliedResource,
  }),
  listRepositories: route({
    method: "GET",
    path: "/repositories",
    summary: "List repositories by name",
    permission: "repositories:read",
    input: AnyPage,
    output: page(Repository),
  }),
  saveRepository: route({
    method: "PUT",
    path: "/repositories/{name}",
    summary: "Register a repository, or change its address or its connection",
    permission: "repositories:write",
    input: RepositoryDocument.omit({ kind: true }).extend(CreateOnly),
    output: AppliedResource,
  }),
};

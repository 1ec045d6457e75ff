import { z } from "zod";
import { AgentDocument, ConnectionDocument } from "../documents.ts";
import { Name, text } from "../primitives.ts";
import { Agent, AgentVersion, AppliedResource, Connection, Policy, Repository } from "../resources.ts";
import { page, PageQuery, route } from "./route.ts";

const AnyPage = z.strictObject(PageQuery);
const Named = z.strictObject({ name: Name });

/** Refuse the write if the name is taken, as a form for a new resource wants. */
const CreateOnly = { create_only: z.boolean().default(false) };

export const resourceRoutes = {
  apply: route({
    method: "POST",
    path: "/apply",
    summary: "Create or update the resources in YAML files, all or nothing. Each needs its own write permission",
    permission: "agents:write",
    input: z.strictObject({
      files: z
        .array(z.strictObject({ name: text(500), content: z.string() }))
        .min(1)
        .max(200),
    }),
    output: z.object({ resources: z.array(AppliedResource), warnings: z.array(z.string()) }),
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
  listPolicies: route({
    method: "GET",
    path: "/policies",
    summary: "List policies by name",
    permission: "policies:read",
    input: AnyPage,
    output: page(Policy),
  }),
  listPolicyVersions: route({
    method: "GET",
    path: "/policies/{name}/versions",
    summary: "List a policy's versions, newest first",
    permission: "policies:read",
    input: Named.extend(PageQuery),
    output: page(Policy),
  }),
  listConnections: route({
    method: "GET",
    path: "/connections",
    summary: "List connections by name. Secrets are never shown",
    permission: "connections:read",
    input: AnyPage,
    output: page(Connection),
  }),
  saveConnection: route({
    method: "PUT",
    path: "/connections/{name}",
    summary: "Create or change a connection. A new address needs the secret again",
    permission: "connections:write",
    input: ConnectionDocument.omit({ kind: true }).extend(CreateOnly),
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
};

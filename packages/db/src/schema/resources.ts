import type {
  AgentDocument,
  ConnectionModels,
  ConnectionSettings,
  ConnectionTest,
  ConnectionType,
  Origin,
  PolicyDocument,
  ToolSnapshot,
} from "@remit/contracts";
import { sql } from "drizzle-orm";
import { boolean, integer, json, pgTable, primaryKey, text, unique, uniqueIndex, uuid } from "drizzle-orm/pg-core";
import { amount, bytes, createdAt, hex, id, isolated, moment, orgId, refers, sharedWith } from "./columns.ts";
import { members, teams, tenant } from "./organisations.ts";

export const applied = { managedBy: json().$type<Origin>(), archivedAt: moment() };
export const owned = {
  orgId: orgId(),
  id: id(),
  teamId: uuid().notNull(),
  name: text().notNull(),
  createdAt: createdAt(),
  /** The member who answers for it: at first, who made it. */
  ownedBy: uuid(),
  ...applied,
};
export const published = {
  orgId: orgId(),
  version: integer().notNull(),
  publishedBy: uuid(),
  publishedAt: createdAt(),
  origin: json().$type<Origin>(),
};

export const connections = pgTable(
  "connections",
  {
    ...owned,
    type: text().$type<ConnectionType>().notNull(),
    baseUrl: text().notNull(),
    /** The secret and the extra headers. */
    sealed: bytes().notNull(),
    headerNames: json().$type<string[]>().notNull(),
    models: json().$type<ConnectionModels>().notNull(),
    secretSetAt: createdAt(),
    /** The `secretSetAt` of the secret that was last reported as stale. */
    staleReported: moment(),
    production: boolean().notNull().default(false),
    untrusted: boolean().notNull().default(false),
    readOnlyTools: json().$type<string[]>().notNull().default([]),
    sharedWith: sharedWith(),
    /** Set if it is one person's. */
    memberId: uuid(),
    settings: json().$type<ConnectionSettings>().notNull().default({}),
    /** For OAuth: null while it holds no token. */
    authorisedAt: moment(),
    revokedAt: moment(),
    /** For an MCP server: what new runs are given, and what it has listed since if that differs. */
    tools: json().$type<ToolSnapshot>(),
    pendingTools: json().$type<ToolSnapshot>(),
    lastTest: json().$type<ConnectionTest>(),
  },
  (t) => [
    isolated(t.orgId),
    primaryKey({ columns: [t.orgId, t.id] }),
    unique("connections_name").on(t.orgId, t.name),
    refers("connections_team", t, t.teamId, teams),
    refers("connections_owner", t, t.ownedBy, members),
    refers("connections_person", t, t.memberId, members),
  ],
);

export const policies = pgTable(
  "policies",
  {
    ...tenant,
    id: id(),
    name: text().notNull(),
    /** The newest version. */
    version: integer().notNull(),
    baseline: boolean().notNull().default(false),
    ...applied,
  },
  (t) => [
    isolated(t.orgId),
    primaryKey({ columns: [t.orgId, t.id] }),
    unique("policies_name").on(t.orgId, t.name),
    uniqueIndex("policies_one_baseline")
      .on(t.orgId)
      .where(sql`baseline`),
  ],
);

export const policyVersions = pgTable(
  "policy_versions",
  {
    ...published,
    policyId: uuid().notNull(),
    document: json().$type<PolicyDocument>().notNull(),
    source: text().notNull(),
    ruleLines: json().$type<number[]>().notNull(),
  },
  (t) => [
    isolated(t.orgId),
    primaryKey({ columns: [t.orgId, t.policyId, t.version] }),
    refers("policy_versions_policy", t, t.policyId, policies),
    refers("policy_versions_publisher", t, t.publishedBy, members),
  ],
);

export const agents = pgTable(
  "agents",
  {
    ...owned,
    /** The newest version. */
    version: integer().notNull(),
  },
  (t) => [
    isolated(t.orgId),
    primaryKey({ columns: [t.orgId, t.id] }),
    unique("agents_name").on(t.orgId, t.name),
    refers("agents_team", t, t.teamId, teams),
    refers("agents_owner", t, t.ownedBy, members),
  ],
);

export const agentVersions = pgTable(
  "agent_versions",
  { ...published, agentId: uuid().notNull(), document: json().$type<AgentDocument>().notNull() },
  (t) => [
    isolated(t.orgId),
    primaryKey({ columns: [t.orgId, t.agentId, t.version] }),
    refers("agent_versions_agent", t, t.agentId, agents),
    refers("agent_versions_publisher", t, t.publishedBy, members),
  ],
);

export const repositories = pgTable(
  "repositories",
  {
    ...owned,
    url: text(),
    sharedWith: sharedWith(),
    connectionId: uuid(),
    /** The address whose default branch is trusted for instruction text. It counts only while it equals `url`. */
    textTrustedFor: text(),
  },
  (t) => [
    isolated(t.orgId),
    primaryKey({ columns: [t.orgId, t.id] }),
    unique("repositories_name").on(t.orgId, t.name),
    refers("repositories_team", t, t.teamId, teams),
    refers("repositories_connection", t, t.connectionId, connections),
    refers("repositories_owner", t, t.ownedBy, members),
  ],
);

export const uploads = pgTable(
  "uploads",
  {
    orgId: orgId(),
    id: id(),
    memberId: uuid().notNull(),
    size: amount(),
    sha256: hex().notNull(),
    createdAt: createdAt(),
  },
  (t) => [
    isolated(t.orgId),
    primaryKey({ columns: [t.orgId, t.id] }),
    refers("uploads_member", t, t.memberId, members),
  ],
);

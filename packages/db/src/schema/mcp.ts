import { pgTable, primaryKey, uuid } from "drizzle-orm/pg-core";
import { bytes, hex, isolated, moment, orgId, refers } from "./columns.ts";
import { members } from "./organisations.ts";
import { connections } from "./resources.ts";
import { ofRun, runs } from "./runs.ts";

/** A person who is away at a connection's authorisation server. */
export const oauthFlows = pgTable(
  "oauth_flows",
  {
    orgId: orgId(),
    stateHash: hex().notNull(),
    connectionId: uuid().notNull(),
    memberId: uuid().notNull(),
    sealed: bytes().notNull(),
    expiresAt: moment().notNull(),
  },
  (t) => [
    isolated(t.orgId),
    primaryKey({ columns: [t.orgId, t.stateHash] }),
    refers("oauth_flows_connection", t, t.connectionId, connections),
    refers("oauth_flows_member", t, t.memberId, members),
  ],
);

/** A live run's session with an MCP server, so that any gateway can go on with it. */
export const mcpSessions = pgTable(
  "mcp_sessions",
  { ...ofRun, connectionId: uuid().notNull(), sealed: bytes().notNull() },
  (t) => [
    isolated(t.orgId),
    primaryKey({ columns: [t.orgId, t.runId, t.connectionId] }),
    refers("mcp_sessions_run", t, t.runId, runs),
    refers("mcp_sessions_connection", t, t.connectionId, connections),
  ],
);

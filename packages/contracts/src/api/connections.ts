import { z } from "zod";
import { ConnectionDocument } from "../connection-document.ts";
import { Connection, ConnectionTest, ConnectionTools } from "../connections.ts";
import { Name, Sha256, text, Timestamp } from "../primitives.ts";
import { AppliedResource } from "../resources.ts";
import { CreateOnly } from "./resources.ts";
import { page, PageQuery, route } from "./route.ts";

const Named = z.strictObject({ name: Name });

/** A personal connection needs no right to change a team's, so each of these routes checks its connection itself. */
const ofOne = { permission: "connections:read", input: Named } as const;

export const connectionRoutes = {
  listConnections: route({
    method: "GET",
    path: "/connections",
    summary: "List connections by name. Secrets are never shown",
    permission: "connections:read",
    input: z.strictObject(PageQuery),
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
  savePersonalConnection: route({
    method: "PUT",
    path: "/personal-connections/{name}",
    summary: "Create or change a connection that only your own runs can use",
    permission: "runs:create",
    input: ConnectionDocument.omit({ kind: true, personal: true }).extend(CreateOnly),
    output: AppliedResource,
  }),
  getConnection: route({
    ...ofOne,
    method: "GET",
    path: "/connections/{name}",
    summary: "Read one connection",
    output: Connection,
  }),
  testConnection: route({
    ...ofOne,
    method: "POST",
    path: "/connections/{name}/test",
    summary: "Try a connection that you may change, by reading only, and say what that did and did not establish",
    output: ConnectionTest,
  }),
  revokeConnection: route({
    ...ofOne,
    method: "POST",
    path: "/connections/{name}/revoke",
    summary: "Stop every use of a connection that you own or manage, by live runs too",
    output: Connection,
  }),
  reinstateConnection: route({
    ...ofOne,
    method: "POST",
    path: "/connections/{name}/reinstate",
    summary: "Let runs use a revoked connection that you may change",
    output: Connection,
  }),
  beginAuthorisation: route({
    ...ofOne,
    method: "POST",
    path: "/connections/{name}/authorisation",
    summary: "Begin OAuth for a connection that you may change. Only you can finish it, by opening the address",
    output: z.object({ url: z.string(), expires_at: Timestamp }),
  }),
  finishAuthorisation: route({
    ...ofOne,
    method: "POST",
    path: "/connections/{name}/authorisation/finish",
    summary: "Finish OAuth with what the authorisation server sent your browser back with",
    input: Named.extend({
      state: text(200),
      code: text(8000).optional(),
      iss: text(2000).optional(),
      error: text(200).optional(),
    }),
    output: Connection,
  }),
  getConnectionTools: route({
    ...ofOne,
    method: "GET",
    path: "/connections/{name}/tools",
    summary: "Read an MCP server's accepted tools, and any change that awaits review",
    output: ConnectionTools,
  }),
  acceptConnectionTools: route({
    ...ofOne,
    method: "POST",
    path: "/connections/{name}/tools/accept",
    summary: "Give new runs the changed tools of a connection that you may change",
    input: Named.extend({ digest: Sha256 }),
    output: ConnectionTools,
  }),
};

import { z } from "zod";
import { ConnectionDocument } from "../connection-document.ts";
import { Connection } from "../connections.ts";
import { AppliedResource } from "../resources.ts";
import { CreateOnly } from "./resources.ts";
import { page, PageQuery, route } from "./route.ts";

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
};

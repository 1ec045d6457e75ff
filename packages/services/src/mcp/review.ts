import { type ConnectionTools, RemitError, routes } from "@remit/contracts";
import { toolChanges } from "@remit/core";
import { connections } from "@remit/db";
import { eq } from "drizzle-orm";
import { changeableConnection, readableConnection } from "../connections/access.ts";
import type { ConnectionRow } from "../connections/read.ts";
import { allowance } from "../operation/allowance.ts";
import { defineOperation } from "../operation/define.ts";

function toolsOf({ name, type, tools: accepted, pendingTools: pending }: ConnectionRow): ConnectionTools {
  if (type !== "mcp") throw new RemitError("conflict", `Only an MCP server has tools, and ${name} is of type ${type}.`);
  const tools = accepted?.tools ?? [];
  const comparing = allowance("Comparing the server's tools", "Add the server again under another name.");
  return {
    tools,
    taken_at: accepted?.taken_at ?? null,
    pending: pending && {
      digest: pending.digest,
      taken_at: pending.taken_at,
      changes: comparing(() => toolChanges(tools, pending.tools)),
    },
  };
}

export const getConnectionTools = defineOperation({
  ...routes.getConnectionTools,
  handle: async (context, { name }) => toolsOf(await readableConnection(context, name)),
});

export const acceptConnectionTools = defineOperation({
  ...routes.acceptConnectionTools,
  async handle(context, { name, digest }) {
    const row = await changeableConnection(context, name, "Accepting the tools of");
    if (row.tools?.digest === digest) return toolsOf(row);
    const tools = row.pendingTools;
    if (tools?.digest !== digest) {
      throw new RemitError("conflict", `That is not the list that ${name} has waiting. Review its tools again.`);
    }
    const changes = { tools, pendingTools: null };
    await context.db.update(connections).set(changes).where(eq(connections.id, row.id));
    context.audit({
      type: "connection.tools_accepted",
      payload: { id: row.id, name, digest, tools: tools.tools.length },
    });
    return toolsOf({ ...row, ...changes });
  },
});

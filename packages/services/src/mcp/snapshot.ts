import type { McpTool } from "@remit/contracts";
import { hashJson, offerTools } from "@remit/core";
import { connections } from "@remit/db";
import { eq } from "drizzle-orm";
import { destinationOf } from "../connections/credential.ts";
import { lockConnection } from "../connections/rows.ts";
import { allowance } from "../operation/allowance.ts";
import { transact } from "../operation/transact.ts";
import type { Link } from "./link.ts";
import { McpProblem } from "./problem.ts";
import { scrubberOf, type Visit } from "./reach.ts";

const MAX_PAGES = 100;
const MAX_TOOLS = 500;
const MAX_CHARACTERS = 2 * 2 ** 20;
const MAX_NAME = 200;
const MAX_DEPTH = 64;

/** A copy that can be stored and hashed, and that holds no credential. */
function cleaned(value: unknown, scrub: (text: string) => string, depth = 0): unknown {
  if (depth > MAX_DEPTH) throw new McpProblem(`The server lists a tool that is nested over ${MAX_DEPTH} deep.`);
  if (typeof value === "string") return scrub(value);
  if (typeof value === "number") return Number.isFinite(value) ? value : null;
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => cleaned(item, scrub, depth + 1));
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [scrub(key), cleaned(item, scrub, depth + 1)]));
}

/** Every page of a server's tools, by name. A list that is not whole is no list. */
async function listTools(link: Link, scrub: (text: string) => string): Promise<McpTool[]> {
  const tools = new Map<string, McpTool>();
  let characters = 0;
  let cursor: string | undefined;
  for (let pages = 0; pages < MAX_PAGES; pages++) {
    const page = await link.page(cursor);
    for (const { name, description = "", inputSchema } of page.tools) {
      const tool = cleaned({ name, description, input_schema: inputSchema }, scrub) as McpTool;
      characters += JSON.stringify(tool).length;
      if (name.length > MAX_NAME) throw new McpProblem(`The server lists a name of over ${MAX_NAME} characters.`);
      if (!tools.has(tool.name)) tools.set(tool.name, tool);
      if (tools.size > MAX_TOOLS || characters > MAX_CHARACTERS) {
        throw new McpProblem(`The server lists more than the limit of ${MAX_TOOLS} tools or 2 MiB.`);
      }
    }
    cursor = page.nextCursor;
    if (!cursor) return [...tools.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
  }
  throw new McpProblem(`The server's list of tools does not end within ${MAX_PAGES} pages.`);
}

export interface Listing {
  count: number;
  /** Whether it differs from the accepted one. */
  changed: boolean;
}

/**
 * Lists the server's tools. A list that differs from the accepted one waits for review. With `acceptFirst`, which is for
 * those who may change the connection, a connection that has no list takes this one.
 */
export async function takeSnapshot(visit: Visit, link: Link, acceptFirst: boolean): Promise<Listing> {
  const tools = await listTools(link, scrubberOf(visit));
  const digest = hashJson(tools);
  return transact(visit.platform, visit.principal, async ({ db, audit }) => {
    const row = await lockConnection(db, visit.row.id);
    if (destinationOf(row) !== destinationOf(visit.row)) throw new McpProblem("Its address was changed meanwhile.");
    const { id, name } = row;
    const update = db.update(connections);
    const isFirst = row.tools === null && acceptFirst;
    const listing = { count: tools.length, changed: !isFirst && row.tools?.digest !== digest };
    if (row.tools?.digest === digest) {
      if (row.pendingTools) await update.set({ pendingTools: null }).where(eq(connections.id, id));
    } else if (isFirst || row.pendingTools?.digest !== digest) {
      const checking = allowance("Checking the server's tools", "Have it list fewer, or simpler ones.");
      const snapshot = { tools: checking(() => offerTools(name, tools)), digest, taken_at: new Date().toISOString() };
      const values = isFirst ? { tools: snapshot, pendingTools: null } : { pendingTools: snapshot };
      await update.set(values).where(eq(connections.id, id));
      if (isFirst) audit({ type: "connection.tools_accepted", payload: { id, name, digest, tools: tools.length } });
      else audit({ type: "connection.tools_changed", payload: { id, name, digest } });
    }
    return listing;
  });
}

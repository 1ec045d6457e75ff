import { RemitError } from "@remit/contracts";
import { connections } from "@remit/db";
import { and, eq, inArray, isNull } from "drizzle-orm";
import type { Caller } from "../access/caller.ts";
import { problemIn, visitAs } from "../connections/visit.ts";
import type { Platform } from "../platform/platform.ts";
import { reach, type Visit } from "./reach.ts";
import { takeSnapshot } from "./snapshot.ts";

const MAX_AT_ONCE = 20;

async function list(visit: Visit): Promise<string | null> {
  try {
    const link = await reach(visit);
    await takeSnapshot(visit, link, true).finally(() => link.close(true));
    return null;
  } catch (error) {
    return problemIn(visit, error);
  }
}

/** Lists the tools of whichever of these connections is to an MCP server and has none yet. Gives what went wrong. */
export async function listFirstTools(platform: Platform, caller: Caller, names: string[]): Promise<string[]> {
  if (names.length === 0) return [];
  const { name: column, type, tools, revokedAt, archivedAt } = connections;
  const unlisted = and(inArray(column, names), eq(type, "mcp"), isNull(tools), isNull(revokedAt), isNull(archivedAt));
  const rows = await platform.database.withTenant(caller.tenant, (db) =>
    db.select({ name: column }).from(connections).where(unlisted).orderBy(column),
  );
  const warnings = rows.map(async ({ name }, index) => {
    const problem =
      index >= MAX_AT_ONCE
        ? `Run \`remit connections test ${name}\`.`
        : await visitAs(platform, caller, name, list).catch((error: unknown) => {
            // The change that led here has been committed, and must not read as failed.
            if (error instanceof RemitError) return error.message;
            throw error;
          });
    return problem ? [`No run can use ${name} until its tools are listed. ${problem}`] : [];
  });
  return (await Promise.all(warnings)).flat();
}

import type { AgentDocument, RunSpec } from "@remit/contracts";
import { nameMatcher } from "@remit/core";
import { REPOSITORY_TOOLS } from "@remit/core/workspace";
import { manifests, repositories, type TenantDb } from "@remit/db";
import { and, eq, sql } from "drizzle-orm";
import { only } from "../access/scope.ts";
import { countRows } from "../operation/count.ts";
import { ofSource, trustsText } from "./rows.ts";

/** The members of a RunSpec that follow from what has been approved for its repository so far. */
export async function freezeWorkspace(
  db: TenantDb,
  agent: AgentDocument,
  { source, tier, tools }: Pick<RunSpec, "source" | "tier" | "tools">,
): Promise<Pick<RunSpec, "tools" | "trusts_text">> {
  if (tier === "untrusted") return { tools };
  const repository = only(await db.select().from(repositories).where(eq(repositories.id, source.repository_id)));
  const server = JSON.stringify([{ kind: "mcp", harness: agent.harness }]);
  const serving = and(
    ofSource(source),
    eq(manifests.status, "approved"),
    sql`${manifests.effects}::jsonb @> ${server}::text::jsonb`,
  );
  const isTaken = [
    ...(agent.mcp_servers ?? []).map(({ name }) => name),
    ...tools.map(({ mcp }) => mcp?.server),
  ].includes("repository");
  const wanted = (agent.only_tools ?? ["*"]).map(nameMatcher);
  const added = isTaken || (await countRows(db, manifests, serving)) === 0 ? [] : REPOSITORY_TOOLS;
  return {
    tools: [...tools, ...added.filter(({ name }) => wanted.some((matches) => matches(name)))],
    ...(source.kind === "url" && trustsText(repository) && { trusts_text: true }),
  };
}

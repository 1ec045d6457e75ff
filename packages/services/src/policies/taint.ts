import type { PolicyDocument, ResourceDocument } from "@remit/contracts";
import { agents, agentVersions, connections, policies, triggers } from "@remit/db";
import { and, eq, inArray, isNull, or, type SQL, sql } from "drizzle-orm";
import { visible } from "../access/scope.ts";
import { namesConnection, NEWEST_OF_AGENT } from "../agents/versions.ts";
import type { Context } from "../operation/define.ts";
import { findPolicy } from "./read.ts";

/** A warning for each agent that these documents leave with a source of taint, under policies that take no notice of it. */
export async function unheededTaint(
  { db, caller }: Context,
  documents: readonly ResourceDocument[],
): Promise<string[]> {
  const named = (kind: string): string[] =>
    documents.flatMap((document) => (document.kind === kind ? document.name : []));
  const byConnection = and(namesConnection(connections.name), eq(connections.untrusted, true));
  const byTrigger = sql`${triggers.settings} ->> 'agent' = ${agents.name} and ${triggers.settings} ->> 'untrusted' = 'true' and ${triggers.archivedAt} is null`;
  const isApplied = or(
    inArray(agents.name, named("Agent")),
    inArray(connections.name, named("Connection")),
    inArray(triggers.name, named("Trigger")),
  );
  const exposed = await db
    .select({ name: agents.name, policy: sql<string>`${agentVersions.document} ->> 'policy'` })
    .from(agents)
    .innerJoin(agentVersions, NEWEST_OF_AGENT)
    .leftJoin(connections, byConnection)
    .leftJoin(triggers, byTrigger)
    .where(
      and(
        visible(caller, "agents:read", agents.teamId),
        isNull(agents.archivedAt),
        isApplied,
        sql`coalesce(${connections.id}, ${triggers.id}) is not null`,
      ),
    );

  const documentOf = async (where: SQL): Promise<PolicyDocument | undefined> => (await findPolicy(db, where))?.document;
  const warnings: string[] = [];
  for (const [name, policy] of new Map(exposed.map((agent) => [agent.name, agent.policy]))) {
    const [own, baseline] = [
      await documentOf(eq(policies.name, policy)),
      await documentOf(eq(policies.baseline, true)),
    ];
    const heeds = [own, baseline].some((one) => one?.rules.some(({ when }) => when?.includes("tainted")));
    const letsOut =
      own?.default === "allow" ||
      own?.rules.some(
        ({ allow }) => allow?.host ?? allow?.publish ?? allow?.tool?.some((tool) => /^(mcp__|\*)/.test(tool)),
      );
    if (heeds || !letsOut) continue;
    warnings.push(
      `The agent ${name} can become tainted, and no rule of the policy ${policy} looks at \`tainted\`. docs/untrusted-text.md has one to add.`,
    );
  }
  return warnings;
}

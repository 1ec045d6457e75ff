import { agents, agentVersions } from "@remit/db";
import { and, eq, type SQL, sql, type SQLWrapper } from "drizzle-orm";

/** Joins an agent to its newest version. */
export const NEWEST_OF_AGENT = and(eq(agentVersions.agentId, agents.id), eq(agentVersions.version, agents.version));

export const inDocument = (name: "production" | "connection" | "policy"): SQL =>
  sql`${agentVersions.document} ->> ${name}::text`;

/** Whether an agent's version names a connection, as its model's or among its others. */
export function namesConnection(name: SQLWrapper | string): SQL {
  const others = sql`coalesce(${agentVersions.document} -> 'connections', '[]')::jsonb`;
  return sql`(${inDocument("connection")} = ${name} or jsonb_exists(${others}, ${name}))`;
}

/** Whether an agent's version has a skill, at any of its versions. */
export function namesSkill(name: string): SQL {
  const listed = sql`json_array_elements_text(coalesce(${agentVersions.document} -> 'skills', '[]'))`;
  return sql`exists (select from ${listed} as reference where split_part(reference, '@', 1) = ${name})`;
}

export function namesPolicy(name: string): SQL {
  return eq(inDocument("policy"), name);
}

import { type Agent, routes } from "@remit/contracts";
import { agents, agentVersions, members, type TenantDb } from "@remit/db";
import { and, eq, isNull, type SQL } from "drizzle-orm";
import { found, visible } from "../access/scope.ts";
import { PERSON } from "../members/read.ts";
import { type Context, defineOperation } from "../operation/define.ts";
import { alphabetical, highestFirst, mapPage } from "../operation/paging.ts";
import { viewVersion } from "../resources/versions.ts";

const NEWEST = eq(agentVersions.version, agents.version);

async function findVersions(db: TenantDb, where: SQL | undefined, order: SQL[] = [], limit = 1): Promise<Agent[]> {
  const rows = await db
    .select({
      agent: { id: agents.id, name: agents.name, team_id: agents.teamId, managed_by: agents.managedBy },
      row: agentVersions,
      publisher: PERSON,
    })
    .from(agents)
    .innerJoin(agentVersions, eq(agentVersions.agentId, agents.id))
    .leftJoin(members, eq(members.id, agentVersions.publishedBy))
    .where(where)
    .orderBy(...order)
    .limit(limit);
  return rows.map(({ agent, row, publisher }) => ({
    ...agent,
    document: row.document,
    ...viewVersion(row, publisher),
  }));
}

export async function findAgent(db: TenantDb, name: string, within?: SQL): Promise<Agent | undefined> {
  return (await findVersions(db, and(NEWEST, eq(agents.name, name), within)))[0];
}

/** One that the caller can see, and that is not archived. */
export function findActiveAgent({ db, caller }: Context, name: string): Promise<Agent | undefined> {
  return findAgent(db, name, and(visible(caller, "agents:read", agents.teamId), isNull(agents.archivedAt)));
}

export const listAgents = defineOperation({
  ...routes.listAgents,
  async handle({ db, caller }, query) {
    const paging = alphabetical(query, agents.name);
    const where = and(NEWEST, visible(caller, "agents:read", agents.teamId), isNull(agents.archivedAt), paging.after);
    return paging.page(await findVersions(db, where, paging.order, paging.limit), ({ name }) => name);
  },
});

export const listAgentVersions = defineOperation({
  ...routes.listAgentVersions,
  async handle({ db, caller }, query) {
    const named = and(eq(agents.name, query.name), visible(caller, "agents:read", agents.teamId));
    found(await db.select().from(agents).where(named), `agent ${query.name}`);
    const paging = highestFirst(query, agentVersions.version);
    const rows = await findVersions(db, and(named, paging.after), paging.order, paging.limit);
    const page = paging.page(rows, ({ version }) => version);
    return mapPage(page, ({ version, published_by, published_at, origin, document }) => ({
      version,
      published_by,
      published_at,
      origin,
      document,
    }));
  },
});

import { countRows } from "../operation/count.ts";
import { scimGroupMembers, scimGroups, type TenantDb } from "@remit/db";
import { eq, inArray, type SQL, sql } from "drizzle-orm";
import { found, only } from "../access/scope.ts";
import { spells } from "../trail/any-case.ts";
import { GROUP } from "./attributes.ts";
import { locationOf, type ScimContext, type ScimHandler, URN, type Values } from "./protocol.ts";
import { type Conditions, hasId, listResponse, project, readListing, wanted } from "./query.ts";

export type GroupRow = typeof scimGroups.$inferSelect;

const hasMember = (id: string): SQL =>
  sql`${scimGroups.id} in (select ${scimGroupMembers.groupId} from ${scimGroupMembers} where ${hasId(scimGroupMembers.memberId, id)})`;

const CONDITIONS: Conditions = {
  id: (value) => hasId(scimGroups.id, value),
  displayName: (value) => spells(scimGroups.displayName, value),
  externalId: (value) => eq(scimGroups.externalId, value),
  members: hasMember,
  "members.value": hasMember,
};

export async function groupWithId(db: TenantDb, id: string): Promise<GroupRow> {
  return found(await db.select().from(scimGroups).where(hasId(scimGroups.id, id)), "such group");
}

export function countGroups(db: TenantDb, where?: SQL): Promise<number> {
  return countRows(db, scimGroups, where);
}

export function membersOf(db: TenantDb, groupIds: string[]): Promise<{ groupId: string; value: string }[]> {
  return db
    .select({ groupId: scimGroupMembers.groupId, value: scimGroupMembers.memberId })
    .from(scimGroupMembers)
    .where(inArray(scimGroupMembers.groupId, groupIds))
    .orderBy(scimGroupMembers.memberId);
}

async function viewGroups(context: ScimContext, rows: GroupRow[], query: URLSearchParams): Promise<Values[]> {
  const isWanted = wanted(query, GROUP);
  const joined = isWanted("members")
    ? await membersOf(
        context.db,
        rows.map(({ id }) => id),
      )
    : [];
  const byGroup = Map.groupBy(joined, ({ groupId }) => groupId);
  return rows.map(({ id, displayName, externalId, createdAt: created, updatedAt: lastModified }) => {
    const group = {
      schemas: [URN.group],
      id,
      displayName,
      externalId: externalId ?? undefined,
      members: (byGroup.get(id) ?? []).map(({ value }) => ({ value })),
      meta: { resourceType: "Group", created, lastModified, location: locationOf(context, `Groups/${id}`) },
    };
    return project(group, isWanted);
  });
}

export async function viewGroup(context: ScimContext, id: string, query: URLSearchParams): Promise<Values> {
  return only(await viewGroups(context, [await groupWithId(context.db, id)], query));
}

export const getGroup: ScimHandler = (context, { id, query }) => viewGroup(context, id, query);

export const listGroups: ScimHandler = async (context, { query }) => {
  const { db } = context;
  const { where, offset, limit } = readListing(query, GROUP, CONDITIONS);
  const rows = await db
    .select()
    .from(scimGroups)
    .where(where)
    .orderBy(scimGroups.createdAt, scimGroups.id)
    .offset(offset)
    .limit(limit);
  return listResponse(await viewGroups(context, rows, query), await countGroups(db, where), offset);
};

import { routes } from "@remit/contracts";
import { connections, repositories } from "@remit/db";
import { and, eq, getTableColumns, isNull } from "drizzle-orm";
import { visible } from "../access/scope.ts";
import { defineOperation } from "../operation/define.ts";
import { alphabetical, mapPage } from "../operation/paging.ts";
import { trustsText } from "../workspace/rows.ts";

export const listRepositories = defineOperation({
  ...routes.listRepositories,
  async handle({ db, caller }, query) {
    const paging = alphabetical(query, repositories.name);
    const where = and(
      visible(caller, "repositories:read", repositories.teamId, repositories.sharedWith),
      isNull(repositories.archivedAt),
      paging.after,
    );
    const rows = await db
      .select({ ...getTableColumns(repositories), connection: connections.name })
      .from(repositories)
      .leftJoin(connections, eq(connections.id, repositories.connectionId))
      .where(where)
      .orderBy(...paging.order)
      .limit(paging.limit);
    const page = paging.page(rows, ({ name }) => name);
    return mapPage(page, ({ id, name, teamId, url, connection, createdAt, sharedWith, managedBy, textTrustedFor }) => ({
      id,
      name,
      team_id: teamId,
      url,
      connection,
      trusts_text: trustsText({ url, textTrustedFor }),
      created_at: createdAt.toISOString(),
      shared_with: sharedWith,
      managed_by: managedBy,
    }));
  },
});

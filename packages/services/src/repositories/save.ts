import { randomUUID } from "node:crypto";
import { type AppliedResource, type Origin, RemitError, type RepositoryDocument, routes } from "@remit/contracts";
import { can } from "@remit/core";
import { repositories } from "@remit/db";
import { eq } from "drizzle-orm";
import { only } from "../access/scope.ts";
import { type Context, defineOperation } from "../operation/define.ts";
import { applied, owningTeam } from "../resources/ownership.ts";
import { readOrganisation } from "../organisations/read.ts";
import { saveResource } from "../resources/save.ts";
import { connectionToName } from "./connection.ts";

export type RepositoryRow = typeof repositories.$inferSelect;

interface Written extends Pick<RepositoryRow, "name" | "teamId" | "url"> {
  id?: string | undefined;
  connection?: { id: string; name: string } | undefined;
}

/** Every new name and new address comes through here, so the organisation's setting has no way round it. */
export async function writeRepository(
  { db, caller, audit }: Context,
  { id = randomUUID(), connection, ...rest }: Written,
  origin?: Origin,
): Promise<RepositoryRow> {
  if (!can(caller.grants, "org:manage") && !(await readOrganisation(db)).allow_new_repositories) {
    throw new RemitError("forbidden", "Only an admin may register a repository here. Choose a registered one, or ask.");
  }
  const values = { ...rest, connectionId: connection?.id ?? null };
  const target = [repositories.orgId, repositories.id];
  const rows = await db
    .insert(repositories)
    .values({ id, ownedBy: caller.ownerId, ...values })
    .onConflictDoUpdate({ target, set: values })
    .returning();
  audit({
    type: "repository.saved",
    payload: {
      id,
      name: values.name,
      url: values.url,
      ...(connection && { connection: connection.name }),
      ...(origin && { origin }),
    },
  });
  return only(rows);
}

export async function storeRepository(
  context: Context,
  document: RepositoryDocument,
  origin?: Origin,
): Promise<AppliedResource> {
  const { name } = document;
  const url = new URL(document.url).href;
  const [existing] = await context.db.select().from(repositories).where(eq(repositories.name, name));
  const teamId = await owningTeam(context, "repositories:write", document, existing);
  const connection = document.connection
    ? await connectionToName(context.db, teamId, document.connection, url)
    : undefined;
  const changed =
    existing?.url !== url || existing.teamId !== teamId || existing.connectionId !== (connection?.id ?? null);
  if (changed) await writeRepository(context, { id: existing?.id, name, teamId, url, connection }, origin);
  return applied(document, existing, changed, null);
}

export const saveRepository = defineOperation({
  ...routes.saveRepository,
  handle(context, { create_only: createOnly, ...members }) {
    const document = { kind: "Repository", ...members } as const;
    return saveResource(context, document, { createOnly }, () => storeRepository(context, document));
  },
});

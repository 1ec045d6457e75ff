import { type BoundConnection, type ConnectionType, RemitError, type RunSpec } from "@remit/contracts";
import { connections, prepare, type TenantDb } from "@remit/db";
import { and, eq, isNull, or, sql } from "drizzle-orm";
import { usableBy } from "../access/scope.ts";
import type { Access } from "../operation/transact.ts";
import { type Credential, destinationOf, openCredential } from "./credential.ts";
import type { ConnectionRow } from "./read.ts";
import { connectionWithId } from "./rows.ts";

/** Whom a connection is used for: a team, and the member who started the run or asked for the work. */
export interface User {
  teamId: string;
  memberId: string;
}

/** A connection that was bound can no longer be used. Its message is for the agent and for people. */
export class ConnectionUnusable extends Error {
  override readonly name = "ConnectionUnusable";
}

export function userOf({ team_id, initiator }: RunSpec): User {
  return { teamId: team_id, memberId: initiator.on_behalf_of ?? initiator.id };
}

/** Why the user may not use it now, or null. */
export function whyUnusable(row: ConnectionRow, { teamId, memberId }: User): string | null {
  if (row.revokedAt) return `The connection ${row.name} has been revoked.`;
  if (row.memberId) return row.memberId === memberId ? null : `The connection ${row.name} is another person's own.`;
  return [row.teamId, ...row.sharedWith].includes(teamId)
    ? null
    : `The connection ${row.name} is no longer this team's.`;
}

/** A team's own connections, those shared with it, and the member's personal ones. Revoked ones too. */
export async function connectionNamed(db: TenantDb, { teamId, memberId }: User, name: string): Promise<ConnectionRow> {
  const within = or(usableBy(teamId, connections), eq(connections.memberId, memberId));
  const [row] = await db
    .select()
    .from(connections)
    .where(and(within, eq(connections.name, name), isNull(connections.archivedAt)));
  if (!row)
    throw new RemitError(
      "unknown_reference",
      `The agent's team has no connection ${name}, and nor have you. Check its name, or add it.`,
    );
  if (row.memberId === null || row.memberId === memberId) return row;
  throw new RemitError("forbidden", `The connection ${name} is another person's own, so only they can use it.`);
}

export function requireType(row: ConnectionRow, types: readonly ConnectionType[], where: string): ConnectionRow {
  if (types.includes(row.type)) return row;
  const message = `${where} takes a connection of type ${types.join(" or ")}, and ${row.name} has the type ${row.type}.`;
  throw new RemitError("invalid_document", message);
}

/** Freezes a connection for a new run, and refuses one that the run could not use. */
export function bind(row: ConnectionRow, user: User): BoundConnection {
  const { id, name, type, baseUrl, settings, memberId } = row;
  const why = whyUnusable(row, user);
  if (why) throw new RemitError("conflict", `${why} Use another, or ask an admin.`);
  if (settings.auth === "oauth" && !row.authorisedAt) {
    throw new RemitError(
      "conflict",
      `The connection ${name} is not authorised. Run \`remit connections authorise ${name}\`.`,
    );
  }
  return {
    id,
    name,
    type,
    base_url: baseUrl,
    settings,
    personal: memberId !== null,
    ...(row.untrusted && { untrusted: true }),
  };
}

/** Why a connection that was bound like this cannot be used as it stands now, or null. */
export function whyUnbound(
  row: ConnectionRow,
  { type, base_url, settings }: Pick<BoundConnection, "type" | "base_url" | "settings">,
  user: User,
): string | null {
  const moved = destinationOf(row) !== destinationOf({ type, baseUrl: base_url, settings });
  return (
    whyUnusable(row, user) ?? (moved ? `The connection ${row.name} was given another address during the run.` : null)
  );
}

/** Every use of a bound connection begins here, so a revocation stops the next one. Throws ConnectionUnusable. */
export async function openBound(
  access: Access,
  bound: BoundConnection,
  user: User,
): Promise<{ row: ConnectionRow; credential: Credential }> {
  const row = await connectionWithId(access.db, bound.id);
  const why = whyUnbound(row, bound, user);
  if (why) throw new ConnectionUnusable(why);
  return { row, credential: await openCredential(access, row) };
}

export function connectionIdsOf(spec: RunSpec): string[] {
  return [spec.model.connection_id, ...(spec.connections ?? []).map(({ id }) => id)];
}

export const connectionsWithIds = prepare<{ ids: string[] }>()((db, slot) =>
  db
    .select()
    .from(connections)
    .where(sql`id = any(${slot("ids")})`),
);

/** Every connection that a RunSpec names, as it stands now. */
export function connectionsOfRun(db: TenantDb, spec: RunSpec): Promise<ConnectionRow[]> {
  return db.run(connectionsWithIds({ ids: connectionIdsOf(spec) }));
}

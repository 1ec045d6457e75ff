import { RemitError } from "@remit/contracts";
import { connections, type TenantDb } from "@remit/db";
import { and, eq, inArray, isNull, type SQL } from "drizzle-orm";
import { only, usableBy } from "../access/scope.ts";
import { requireType } from "../connections/bind.ts";
import type { ConnectionRow } from "../connections/read.ts";
import { closestTo, covers, GIT_TYPES, type GitPlace, gitPrefixOf } from "./address.ts";
import type { RepositoryRow } from "./save.ts";

export function placeOf({ type, baseUrl, settings }: ConnectionRow): GitPlace {
  return { type, base_url: baseUrl, settings };
}

function ofTeam(db: TenantDb, teamId: string, where: SQL | undefined): Promise<ConnectionRow[]> {
  const usable = and(usableBy(teamId, connections), isNull(connections.memberId), isNull(connections.archivedAt));
  return db.select().from(connections).where(and(usable, where)).orderBy(connections.name);
}

function requireCover(row: ConnectionRow, url: string): ConnectionRow {
  if (covers(placeOf(row), url)) return row;
  const shape = row.type === "github" ? ", with an owner and a name" : "";
  const message = `The connection ${row.name} is only for addresses under ${gitPrefixOf(placeOf(row))}${shape}, and ${url} is not one.`;
  throw new RemitError("invalid_document", `${message} Change one of them, or name another connection.`);
}

/** The connection that a repository's document names. */
export async function connectionToName(
  db: TenantDb,
  teamId: string,
  name: string,
  url: string,
): Promise<ConnectionRow> {
  const [row] = await ofTeam(db, teamId, eq(connections.name, name));
  if (row) return requireCover(requireType(row, GIT_TYPES, "A repository"), url);
  const fix = "Add it first. For a personal one, start each run with `--with`.";
  throw new RemitError("unknown_reference", `The repository's team has no connection ${name}. ${fix}`);
}

/** What fetches a repository for a run: the starter's own, else the one that it names, else the team's closest. */
export async function connectionToFetch(
  db: TenantDb,
  teamId: string,
  { name, connectionId }: RepositoryRow,
  url: string,
  own: readonly ConnectionRow[],
): Promise<ConnectionRow | undefined> {
  const added = closestTo(url, own, placeOf);
  if (added) return added;
  if (!connectionId) {
    const live = and(inArray(connections.type, GIT_TYPES), isNull(connections.revokedAt));
    return closestTo(url, await ofTeam(db, teamId, live), placeOf);
  }
  const theOne = eq(connections.id, connectionId);
  const [row] = await ofTeam(db, teamId, theOne);
  if (row) return requireCover(row, url);
  const named = only(await db.select().from(connections).where(theOne));
  const fault = named.archivedAt ? "is archived. Apply it again" : "is not the agent's team's. Have it shared";
  throw new RemitError(
    "unknown_reference",
    `The repository ${name} names the connection ${named.name}, which ${fault}, or add your own with \`--with\`.`,
  );
}

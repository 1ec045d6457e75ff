import { connections, type TenantDb } from "@remit/db";
import { eq } from "drizzle-orm";
import { only } from "../access/scope.ts";
import type { Work } from "../operation/transact.ts";
import { type Credential, sealCredential } from "./credential.ts";
import type { ConnectionRow } from "./read.ts";

export async function connectionWithId(db: TenantDb, id: string): Promise<ConnectionRow> {
  return only(await db.select().from(connections).where(eq(connections.id, id)));
}

/** Whoever else would change it waits. */
export async function lockConnection(db: TenantDb, id: string): Promise<ConnectionRow> {
  return only(await db.select().from(connections).where(eq(connections.id, id)).for("no key update"));
}

/** Lock the row first. */
export async function replaceCredential(
  work: Work,
  row: ConnectionRow,
  credential: Credential,
  changes: Partial<ConnectionRow> = {},
): Promise<void> {
  const sealed = await sealCredential(work, row, credential);
  const values = { sealed, ...(!credential.oauth && { authorisedAt: null }), ...changes };
  await work.db.update(connections).set(values).where(eq(connections.id, row.id));
}

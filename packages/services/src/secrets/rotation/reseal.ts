import { countRows } from "../../operation/count.ts";
import { connections, ssoProviders, triggers, webhooks } from "@remit/db";
import { eq } from "drizzle-orm";
import { openCredential, sealCredential } from "../../connections/credential.ts";
import type { Work } from "../../operation/transact.ts";
import { openSecret, secretBinding } from "../../sso/providers.ts";
import { openTriggerSecret, sealTriggerSecret } from "../../triggers/secret.ts";
import { openDestination, sealDestination } from "../../webhooks/destination.ts";

/** Seals one locked row's credential again, under the newest data key. */
export type Reseal = () => Promise<unknown>;

/** Locks every long-lived credential of the organisation, or gives null if a request holds one. It never waits. */
export async function lockCredentials(work: Work): Promise<Reseal[] | null> {
  const { db, platform } = work;
  const held = await db.select().from(connections).for("no key update", { skipLocked: true });
  const providers = await db.select().from(ssoProviders).for("no key update", { skipLocked: true });
  const hooks = await db.select().from(triggers).for("no key update", { skipLocked: true });
  const endpoints = await db.select().from(webhooks).for("no key update", { skipLocked: true });
  for (const [table, locked] of [
    [connections, held],
    [ssoProviders, providers],
    [triggers, hooks],
    [webhooks, endpoints],
  ] as const) {
    if ((await countRows(db, table)) !== locked.length) return null;
  }
  return [
    ...held.map((row) => async () => {
      const sealed = await sealCredential(work, row, await openCredential(work, row));
      return db.update(connections).set({ sealed }).where(eq(connections.id, row.id));
    }),
    ...providers.map((row) => async () => {
      const sealedSecret = await platform.vault.seal(db, secretBinding(row), await openSecret(work, row));
      return db.update(ssoProviders).set({ sealedSecret }).where(eq(ssoProviders.id, row.id));
    }),
    ...hooks
      .filter(({ sealed }) => sealed !== null)
      .map((row) => async () => {
        const sealed = await sealTriggerSecret(work, row.id, await openTriggerSecret(work, row));
        return db.update(triggers).set({ sealed }).where(eq(triggers.id, row.id));
      }),
    ...endpoints
      .filter(({ sealed }) => sealed !== null)
      .map((row) => async () => {
        const { sealed } = await sealDestination(work, row, await openDestination(work, row));
        return db.update(webhooks).set({ sealed }).where(eq(webhooks.id, row.id));
      }),
  ];
}

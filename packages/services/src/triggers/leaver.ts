import { triggers } from "@remit/db";
import { and, eq, isNotNull, isNull } from "drizzle-orm";
import type { Work } from "../operation/transact.ts";

const NAMED = { id: triggers.id, name: triggers.name };

/** Pauses what a removed member owned, and revokes each trigger's token that they were given. */
export async function pauseTriggersOf({ db, audit }: Work, memberId: string): Promise<void> {
  const paused = await db
    .update(triggers)
    .set({ pausedAt: new Date(), pauseCause: "owner_removed", dueAt: null })
    .where(and(eq(triggers.ownedBy, memberId), isNull(triggers.pausedAt), isNull(triggers.archivedAt)))
    .returning(NAMED);
  for (const trigger of paused) audit({ type: "trigger.paused", payload: { ...trigger, cause: "owner_removed" } });
  const revoked = await db
    .update(triggers)
    .set({ tokenHash: null, tokenExpiresAt: null, credentialSetAt: null, credentialSetBy: null })
    .where(and(eq(triggers.credentialSetBy, memberId), isNotNull(triggers.tokenHash)))
    .returning(NAMED);
  for (const payload of revoked) audit({ type: "trigger.token_revoked", payload });
}

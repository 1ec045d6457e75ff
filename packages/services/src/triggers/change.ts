import { RemitError, routes } from "@remit/contracts";
import { nextTime } from "@remit/core";
import { bearsOnProduction, requireSecondFactor } from "../access/production.ts";
import { authorise } from "../access/scope.ts";
import { type Context, defineOperation } from "../operation/define.ts";
import { lockResources } from "../resources/ownership.ts";
import { archive } from "../resources/prune.ts";
import { mintToken } from "../secrets/bearer.ts";
import { newSigningSecret } from "../secrets/signing.ts";
import { inDays } from "../tokens/create.ts";
import { takeOwnership } from "./owner.ts";
import { viewTrigger } from "./read.ts";
import { lockTrigger, readableTrigger, type TriggerRow, updateTrigger } from "./rows.ts";
import { sealTriggerSecret } from "./secret.ts";

/** Waits for any arrival that is being handled, and for any apply, and gives the trigger as they leave it. */
async function changeable(context: Context, name: string): Promise<TriggerRow> {
  const seen = await readableTrigger(context, name);
  authorise(context.caller, "triggers:write", seen.teamId);
  await lockTrigger(context.db, seen.id);
  await lockResources(context.db);
  const row = await readableTrigger(context, name);
  authorise(context.caller, "triggers:write", row.teamId);
  return row;
}

/** `doing` begins a sentence. */
async function takeOver(
  context: Context,
  { name, teamId }: TriggerRow,
  doing: string,
): Promise<Pick<TriggerRow, "ownedBy" | "production">> {
  const production = await bearsOnProduction(context.db, "Trigger", name);
  if (production) requireSecondFactor(context.caller, `${doing} ${name}, which starts a production agent,`);
  return { ...(await takeOwnership(context, teamId)), production };
}

export const pauseTrigger = defineOperation({
  ...routes.pauseTrigger,
  async handle(context, { name }) {
    const row = await changeable(context, name);
    if (!row.pausedAt) {
      await updateTrigger(context.db, row, { pausedAt: new Date(), pauseCause: "person", dueAt: null });
      context.audit({ type: "trigger.paused", payload: { id: row.id, name, cause: "person" } });
    }
    return viewTrigger(context, row);
  },
});

export const resumeTrigger = defineOperation({
  ...routes.resumeTrigger,
  async handle(context, { name }) {
    const row = await changeable(context, name);
    if (row.pausedAt) {
      const dueAt = row.type === "schedule" ? nextTime(row.settings, new Date()) : null;
      await updateTrigger(context.db, row, {
        ...(await takeOver(context, row, "Resuming")),
        pausedAt: null,
        pauseCause: null,
        dueAt,
      });
      context.audit({ type: "trigger.resumed", payload: { id: row.id, name, owner: row.ownedBy } });
    }
    return viewTrigger(context, row);
  },
});

export const issueTriggerCredential = defineOperation({
  ...routes.issueTriggerCredential,
  async handle(context, { name, expires_in_days }) {
    const { db, audit } = context;
    const row = await changeable(context, name);
    if (row.type !== "api" && row.type !== "webhook") {
      throw new RemitError("conflict", `A ${row.type} trigger has no token or secret of its own.`);
    }
    const owner = await takeOver(context, row, "Giving a credential to");
    const minted = row.type === "api" ? mintToken("trigger", db.orgId) : null;
    const secret = minted?.token ?? newSigningSecret();
    const credential = minted
      ? { tokenHash: minted.hash, tokenExpiresAt: inDays(expires_in_days) }
      : { sealed: await sealTriggerSecret(context, row.id, secret) };
    await updateTrigger(db, row, {
      ...owner,
      ...credential,
      credentialSetAt: new Date(),
      credentialSetBy: owner.ownedBy,
    });
    const expires_at = row.tokenExpiresAt?.toISOString() ?? null;
    audit({ type: "trigger.credential_issued", payload: { id: row.id, name, owner: owner.ownedBy, expires_at } });
    return { secret, expires_at };
  },
});

export const archiveTrigger = defineOperation({
  ...routes.archiveTrigger,
  handle: async (context, { name }) =>
    archive(context, { ...(await changeable(context, name)), kind: "Trigger", version: null }),
});

import { RemitError, routes } from "@remit/contracts";
import { signingSecretFault } from "@remit/core";
import { webhooks } from "@remit/db";
import { eq } from "drizzle-orm";
import { defineOperation } from "../operation/define.ts";
import { lockResources } from "../resources/ownership.ts";
import { newSigningSecret } from "../secrets/signing.ts";
import { openDestination, rotated, sealDestination } from "./destination.ts";
import { newOwner, stopWebhooks } from "./owner.ts";
import { viewWebhook } from "./read.ts";
import { IS_PENDING, lockWebhook, requeue, skipWaiting } from "./rows.ts";
import { givenValue } from "./save.ts";

const SENDING = { stoppedAt: null, stopCause: null, failingSince: null };

export const pauseWebhook = defineOperation({
  ...routes.pauseWebhook,
  async handle(context, { name }) {
    const { id } = await lockWebhook(context.db, name);
    await stopWebhooks(context, eq(webhooks.id, id), "person");
    return viewWebhook(context.db, name);
  },
});

export const resumeWebhook = defineOperation({
  ...routes.resumeWebhook,
  async handle(context, { name, skip_waiting }) {
    const { db, audit } = context;
    const row = await lockWebhook(db, name);
    if (!row.stoppedAt) return viewWebhook(db, name);
    const ownedBy = await newOwner(context);
    await db
      .update(webhooks)
      .set({ ...SENDING, ownedBy })
      .where(eq(webhooks.id, row.id));
    const skipped = skip_waiting ? await skipWaiting(db, row) : 0;
    await requeue(db, row, IS_PENDING);
    audit({ type: "webhook.resumed", payload: { id: row.id, name, skipped } });
    return viewWebhook(db, name);
  },
});

export const rotateWebhookSecret = defineOperation({
  ...routes.rotateWebhookSecret,
  async handle(context, { name, overlap_hours, secret: input }) {
    const { db, audit } = context;
    const row = await lockWebhook(db, name);
    if (row.format === "slack") {
      throw new RemitError("conflict", "Slack takes no signature. Save the endpoint with a new incoming webhook.");
    }
    const given = givenValue("secret", input);
    const fault = given && signingSecretFault(given);
    if (fault) throw new RemitError("invalid_input", `secret: ${fault}.`);
    const secret = given ?? newSigningSecret();
    const { url, keys } = await openDestination(context, row);
    const sealed = await sealDestination(context, row, { url, keys: rotated(keys, secret, overlap_hours) });
    await db
      .update(webhooks)
      .set({ ...sealed, secretSetAt: new Date(), ownedBy: await newOwner(context) })
      .where(eq(webhooks.id, row.id));
    audit({ type: "webhook.secret_rotated", payload: { id: row.id, name, overlap_hours } });
    return { ...(await viewWebhook(db, name)), ...(!given && { secret }) };
  },
});

/** The row stays, or a run that was adding a delivery to it at that moment would fail. */
export const deleteWebhook = defineOperation({
  ...routes.deleteWebhook,
  async handle({ db, audit }, { name }) {
    await lockResources(db);
    const row = await lockWebhook(db, name);
    await skipWaiting(db, row);
    const last = await viewWebhook(db, name);
    await db
      .update(webhooks)
      .set({ ...SENDING, archivedAt: new Date(), managedBy: null, sealed: null, overlapUntil: null })
      .where(eq(webhooks.id, row.id));
    audit({ type: "webhook.deleted", payload: { id: row.id, name } });
    return last;
  },
});

import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import {
  type AppliedResource,
  type Origin,
  RemitError,
  routes,
  USUAL_OVERLAP_HOURS,
  type WebhookDocument,
} from "@remit/contracts";
import { webhookFaults } from "@remit/core";
import { teams, type TenantDb, webhooks } from "@remit/db";
import { eq, isNull } from "drizzle-orm";
import { authorise } from "../access/scope.ts";
import { type Context, defineOperation } from "../operation/define.ts";
import { applied, lockResources } from "../resources/ownership.ts";
import { saveResource } from "../resources/save.ts";
import { newSigningSecret } from "../secrets/signing.ts";
import { type Destination, openDestination, rotated, sealDestination, shownUrl } from "./destination.ts";
import { newOwner } from "./owner.ts";
import { IS_PENDING, named, requeue } from "./rows.ts";

const MOST_ENDPOINTS = 20;

export function givenValue(key: string, given: WebhookDocument["url"]): string | undefined {
  if (typeof given === "string" || given?.from_env === undefined)
    return typeof given === "object" ? given.value : given;
  const fix = "`remit apply` reads it for you. Through the API, send its `value`.";
  throw new RemitError("invalid_document", `${key}: the server reads no environment variable. ${fix}`);
}

interface Next {
  destination: Destination;
  /** Left out, the address is shown as before. */
  shown?: string | undefined;
  generated?: string;
}

/** A secret never follows an endpoint to a new address, where someone who was never shown it could be listening. */
function nextDestination(document: WebhookDocument, kept: Destination | undefined): Next {
  const isSlack = document.format === "slack";
  const secret = givenValue("secret", document.secret);
  const address = isSlack ? secret : givenValue("url", document.url);
  const url = address === undefined ? kept?.url : new URL(address).href;
  if (url === undefined) {
    const missing = isSlack ? "secret: the address of a Slack incoming webhook" : "url";
    throw new RemitError("invalid_document", `Webhook ${document.name} needs a ${missing}.`);
  }
  const shown = address && shownUrl(url, typeof document.url !== "string");
  if (isSlack) return { destination: { url, keys: [] }, shown };
  if (url !== kept?.url) {
    const first = secret ?? newSigningSecret();
    return { destination: { url, keys: [{ secret: first }] }, shown, ...(!secret && { generated: first }) };
  }
  if (secret === undefined || secret === kept.keys[0]?.secret) return { destination: kept, shown };
  return { destination: { url, keys: rotated(kept.keys, secret, USUAL_OVERLAP_HOURS) }, shown };
}

async function checkDocument(db: TenantDb, document: WebhookDocument): Promise<void> {
  const [fault] = webhookFaults(document);
  if (fault) throw new RemitError("invalid_document", `Webhook ${document.name}: ${fault.message}.`);
  const slugs = (await db.select().from(teams).orderBy(teams.slug)).map(({ slug }) => slug);
  const stray = document.teams?.find((slug) => !slugs.includes(slug));
  if (stray) throw new RemitError("unknown_reference", `There is no team ${stray}. Name some of: ${slugs.join(", ")}.`);
}

async function requireRoom(db: TenantDb): Promise<void> {
  const others = await db.select({ id: webhooks.id }).from(webhooks).where(isNull(webhooks.archivedAt));
  if (others.length < MOST_ENDPOINTS) return;
  throw new RemitError("quota_exceeded", `An organisation has at most ${MOST_ENDPOINTS} webhooks. Delete one first.`);
}

export async function storeWebhook(
  context: Context,
  document: WebhookDocument,
  origin?: Origin,
): Promise<AppliedResource> {
  const { db, caller, audit } = context;
  const { name, format = "standard", description = null, teams: slugs = null } = document;
  authorise(caller, "webhooks:manage");
  await checkDocument(db, document);
  const [existing] = await db.select().from(webhooks).where(eq(webhooks.name, name)).for("no key update");
  const inForce = existing?.archivedAt === null;
  if (!inForce) await requireRoom(db);

  const kept = existing?.sealed && existing.format === format ? await openDestination(context, existing) : undefined;
  const { destination, shown = existing?.shownUrl ?? "", generated } = nextDestination(document, kept);
  const events = [...new Set(document.events)];
  const plain = { id: existing?.id ?? randomUUID(), format, shownUrl: shown, description, events, teams: slugs };
  const secretChanged = !isDeepStrictEqual(kept, destination);
  if (inForce && !secretChanged && isDeepStrictEqual(existing, { ...existing, ...plain }))
    return applied(document, existing, false, null);

  const moved = kept?.url !== destination.url;
  const values = {
    ...plain,
    ...(await sealDestination(context, plain, destination)),
    ownedBy: await newOwner(context),
    ...(secretChanged && { secretSetAt: new Date() }),
    ...(moved && { lastDeliveredAt: null, failingSince: null }),
  };
  if (existing) await db.update(webhooks).set(values).where(eq(webhooks.id, plain.id));
  else await db.insert(webhooks).values({ name, ...values });
  // What failed at the old address should not wait hours for the new one.
  if (existing && moved) await requeue(db, existing, IS_PENDING);
  audit({
    type: "webhook.saved",
    payload: {
      id: plain.id,
      name,
      destination: new URL(shown).origin,
      events,
      teams: slugs,
      secret_changed: secretChanged,
      ...(origin && { origin }),
    },
  });
  return { ...applied(document, existing, true, null), ...(generated && { secret: generated }) };
}

export const saveWebhook = defineOperation({
  ...routes.saveWebhook,
  async handle(context, { create_only, ...members }) {
    const { db } = context;
    const document = { kind: "Webhook", ...members } as const;
    await lockResources(db);
    // The name of a deleted endpoint is free again.
    const createOnly = create_only && (await db.select().from(webhooks).where(named(document.name))).length > 0;
    return saveResource(context, document, { createOnly }, () => storeWebhook(context, document));
  },
});

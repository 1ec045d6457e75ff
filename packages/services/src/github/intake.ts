import { NOW } from "../operation/clock.ts";
import { randomUUID } from "node:crypto";
import { Name, RateLimited, RemitError } from "@remit/contracts";
import { connections, githubEvents, type TenantDb } from "@remit/db";
import { and, eq, isNull } from "drizzle-orm";
import { z } from "zod";
import { tenantNamed } from "../access/tenants.ts";
import { openCredential } from "../connections/credential.ts";
import type { ConnectionRow } from "../connections/read.ts";
import { refuseIfClosed } from "../hosting/admit.ts";
import { countRows } from "../operation/count.ts";
import { organisationRow } from "../organisations/read.ts";
import type { Platform } from "../platform/platform.ts";
import { requireWithinLimits } from "../triggers/payload.ts";
import { type Delivery, hasHmac } from "../triggers/signature.ts";
import { triggersOf } from "./hearing.ts";
import { type Happening, readEvent } from "./read.ts";
import { eventBinding, GITHUB_TOPIC, noteApp } from "./rows.ts";

/** GitHub shows it in the App's list of deliveries. */
export interface Intake {
  outcome: "accepted" | "ignored";
  reason: string;
}

const MOST_WAITING = 5000;

/** The same for every cause, so that a stranger learns of no organisation or connection. */
function unverified(): RemitError {
  const fix = "Check the App's webhook address, and that its secret is the connection's `webhook_secret`.";
  return new RemitError("unauthenticated", `The signature does not verify. ${fix}`);
}

function parse(body: Buffer): Record<string, unknown> {
  try {
    return z.record(z.string(), z.unknown()).parse(JSON.parse(body.toString()));
  } catch {
    throw new RemitError("invalid_input", "The body is not a JSON object.");
  }
}

function read({ headers, body }: Delivery): Happening | string {
  const payload = parse(body);
  requireWithinLimits(payload);
  try {
    return readEvent(headers.get("x-github-event") ?? "", payload);
  } catch (error) {
    if (!(error instanceof z.ZodError)) throw error;
    const where = error.issues[0]?.path.join(".") || "comment";
    throw new RemitError("invalid_input", `The body is not what GitHub sends for this event: see its \`${where}\`.`);
  }
}

async function keep({ vault }: Platform, db: TenantDb, app: ConnectionRow, delivery: Delivery): Promise<Intake> {
  const happening = read(delivery);
  await noteApp(db, app.id, { lastEventAt: new Date() });
  if (typeof happening === "string") return { outcome: "ignored", reason: happening };
  if ((await triggersOf(db, app.id)).length === 0) {
    return { outcome: "ignored", reason: `No trigger uses the connection ${app.name}.` };
  }
  if ((await countRows(db, githubEvents, eq(githubEvents.connectionId, app.id))) >= MOST_WAITING) {
    throw new RateLimited(`${MOST_WAITING} of this App's events are waiting for a worker.`, 60);
  }
  const id = randomUUID();
  const sealed = await vault.seal(db, eventBinding(id), happening);
  await db.insert(githubEvents).values({ id, connectionId: app.id, sealed, dueAt: NOW });
  return { outcome: "accepted", reason: "Each of the App's triggers will show what came of it." };
}

/**
 * Nothing is parsed or written until the signature has verified. GitHub waits ten seconds and never sends an event
 * again by itself, so all that could be slow or fail is left to a worker.
 */
export async function receiveGitHubEvent(
  platform: Platform,
  slug: string,
  name: string,
  delivery: Delivery,
): Promise<Intake> {
  const tenant = Name.safeParse(name).success ? await tenantNamed(platform, slug) : null;
  if (!tenant) throw unverified();
  const intake = await platform.database.withTenant(tenant, async (db) => {
    const named = and(eq(connections.name, name), eq(connections.type, "github"), isNull(connections.archivedAt));
    const [app] = await db.select().from(connections).where(named);
    const secret = app && (await openCredential({ db, platform }, app)).webhook_secret;
    if (!app || !secret || !hasHmac(secret, delivery.body, delivery.headers.get("x-hub-signature-256"))) {
      throw unverified();
    }
    refuseIfClosed(await organisationRow(db));
    return keep(platform, db, app, delivery);
  });
  if (intake.outcome === "accepted") platform.signals.send(GITHUB_TOPIC);
  return intake;
}

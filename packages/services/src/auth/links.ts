import { randomBytes, randomUUID } from "node:crypto";
import { type AuthStore, openAuthStore } from "@remit/db";
import { and, eq, gt } from "drizzle-orm";
import type { Settings } from "../platform/settings.ts";
import { hashToken } from "../secrets/bearer.ts";

// One-time links. Every start asks for the first owner's, so nothing here loads better-auth.

type Purpose = "setup" | "sign-in";

const LINK_MS = 24 * 60 * 60 * 1000;

export function openPeople({ authDatabaseUrl }: Settings): Promise<AuthStore> {
  if (!authDatabaseUrl) throw new Error("REMIT_AUTH_DATABASE_URL is not set. `remit up` sets it.");
  return openAuthStore(authDatabaseUrl);
}

export async function createLinkToken({ db, schema }: AuthStore, purpose: Purpose, value: object): Promise<string> {
  const token = randomBytes(32).toString("base64url");
  await db.insert(schema.verification).values({
    id: randomUUID(),
    identifier: `${purpose}:${hashToken(token)}`,
    value: JSON.stringify(value),
    expiresAt: new Date(Date.now() + LINK_MS),
  });
  return token;
}

export async function useLinkToken<Value>(
  { db, schema }: AuthStore,
  purpose: Purpose,
  token: string,
): Promise<Value | null> {
  const { identifier, expiresAt } = schema.verification;
  const live = and(eq(identifier, `${purpose}:${hashToken(token)}`), gt(expiresAt, new Date()));
  const [link] = await db.delete(schema.verification).where(live).returning();
  return link ? (JSON.parse(link.value) as Value) : null;
}

export async function needsSetup({ db, schema }: AuthStore): Promise<boolean> {
  return (await db.select({ id: schema.user.id }).from(schema.user).limit(1)).length === 0;
}

/** The link that creates the first owner, or null once there is one. */
export async function createSetupLink(settings: Settings): Promise<string | null> {
  const store = await openPeople(settings);
  try {
    if (!(await needsSetup(store))) return null;
    return `${settings.publicUrl}/setup?token=${await createLinkToken(store, "setup", {})}`;
  } finally {
    await store.close();
  }
}

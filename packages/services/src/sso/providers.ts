import { ssoProviders, type TenantDb } from "@remit/db";
import { eq } from "drizzle-orm";
import { isVouchedFor, type Session } from "../auth/sessions.ts";
import type { Work } from "../operation/transact.ts";
import type { Settings } from "../platform/settings.ts";
import type { Binding } from "../secrets/binding.ts";

export type ProviderRow = typeof ssoProviders.$inferSelect;

export async function findProvider(db: TenantDb, which: "active" | "draft"): Promise<ProviderRow | undefined> {
  return (
    await db
      .select()
      .from(ssoProviders)
      .where(eq(ssoProviders.active, which === "active"))
  )[0];
}

/** Whether the provider that is in effect now has vouched for the session. */
export async function hasProviderSignIn(db: TenantDb, session: Session): Promise<boolean> {
  const provider = session.vouched[db.orgId] && (await findProvider(db, "active"));
  return provider ? isVouchedFor(session, db.orgId, provider.issuer) : false;
}

export function redirectUri({ publicUrl }: Settings, slug: string): string {
  return `${publicUrl}/api/auth/sso/${slug}/callback`;
}

export function secretBinding({ id, metadata }: Pick<ProviderRow, "id" | "metadata">): Binding {
  return { purpose: "sso", row: id, destination: metadata.token_endpoint };
}

export function openSecret({ db, platform }: Work, provider: ProviderRow): Promise<string> {
  return platform.vault.open(db, secretBinding(provider), provider.sealedSecret);
}

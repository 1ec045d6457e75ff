import { RemitError, Slug } from "@remit/contracts";
import { assumeTenant, type Tenant } from "@remit/db";
import type { Platform } from "../platform/platform.ts";
import { idsInToken, type TokenKind } from "../secrets/bearer.ts";

// Where to look for a credential's proof. Having one of these tenants proves nothing yet.

/** The same answer whether or not the organisation exists. */
export function outsider(): RemitError {
  return new RemitError("not_found", "There is no such organisation, or you are not a member of it.");
}

export async function tenantNamed({ database }: Platform, slug: string): Promise<Tenant | null> {
  const orgId = Slug.safeParse(slug).success ? await database.directory.organisationId(slug) : null;
  return orgId ? assumeTenant(orgId) : null;
}

export function tenantInToken(kind: TokenKind, token: string): Tenant | null {
  const [orgId] = idsInToken(kind, token);
  return orgId ? assumeTenant(orgId) : null;
}

/** For a background job, on an organisation that one of the directory's sweeps has named. */
export function tenantOfSweep({ org_id }: { org_id: string }): Tenant {
  return assumeTenant(org_id);
}

/** Where a person is an active member. `boundTo` narrows that to the one organisation that their session reaches. */
export async function tenantsOf({ database }: Platform, userId: string, boundTo: string | null): Promise<Tenant[]> {
  const joined = await database.directory.organisationsOf(userId);
  return joined.filter(({ id }) => (boundTo ?? id) === id).map(({ id }) => assumeTenant(id));
}

import { RemitError } from "@remit/contracts";
import { tenantNamed } from "../access/tenants.ts";
import { type Principal, systemActor } from "../operation/transact.ts";
import type { Platform } from "../platform/platform.ts";

/** For commands on the host. No route reaches it. */
export async function operatorOf(platform: Platform, slug: string): Promise<Principal> {
  const tenant = await tenantNamed(platform, slug);
  if (!tenant) throw new RemitError("not_found", `There is no organisation ${slug}. \`remit admin orgs\` lists them.`);
  return { tenant, actor: systemActor("operator") };
}

/** Those that were deleted since the list was read are left out. */
export async function* eachOrganisation(platform: Platform): AsyncGenerator<Principal & { slug: string }> {
  for (const slug of await platform.database.directory.organisationSlugs()) {
    const tenant = await tenantNamed(platform, slug);
    if (tenant) yield { slug, tenant, actor: systemActor("operator") };
  }
}

import { randomBytes } from "node:crypto";
// oxlint-disable-next-line no-restricted-imports -- It asks the operator's name servers, and connects to nothing.
import { Resolver } from "node:dns/promises";
import { DomainName, RemitError, routes } from "@remit/contracts";
import { domainOf } from "@remit/core";
import { domains, type TenantDb } from "@remit/db";
import { and, eq, isNotNull, ne } from "drizzle-orm";
import { found } from "../access/scope.ts";
import { countRows } from "../operation/count.ts";
import { defineOperation } from "../operation/define.ts";
import { parseInput } from "../operation/input.ts";
import { transact, type Work } from "../operation/transact.ts";
import { operatorOf } from "../organisations/operator.ts";
import type { Platform } from "../platform/platform.ts";
import { dnsRecord, viewSso } from "./settings.ts";

const MOST_DOMAINS = 50;

/** A domain does not cover its subdomains, which others may run. */
export async function isVerifiedAddress(db: TenantDb, email: string): Promise<boolean> {
  const domain = domainOf(email);
  return (
    (
      await db
        .select()
        .from(domains)
        .where(and(eq(domains.domain, domain), isNotNull(domains.verifiedBy)))
    ).length > 0
  );
}

async function claimDomain({ db, audit }: Work, domain: string): Promise<void> {
  if ((await countRows(db, domains, ne(domains.domain, domain))) >= MOST_DOMAINS)
    throw new RemitError("too_large", `An organisation can have ${MOST_DOMAINS} domains.`);
  const added = await db
    .insert(domains)
    .values({ domain, challenge: randomBytes(16).toString("hex") })
    .onConflictDoNothing()
    .returning();
  if (added.length > 0) audit({ type: "domain.added", payload: { domain } });
}

async function markVerified({ db, audit }: Work, domain: string, by: "dns" | "operator"): Promise<void> {
  await db.update(domains).set({ verifiedBy: by }).where(eq(domains.domain, domain));
  audit({ type: "domain.verified", payload: { domain, by } });
}

async function textRecords({ settings }: Platform, name: string): Promise<string[]> {
  const resolver = new Resolver({ timeout: 3000, tries: 2 });
  if (settings.dnsServers.length > 0) resolver.setServers(settings.dnsServers);
  try {
    // A long record comes in pieces.
    return (await resolver.resolveTxt(name)).map((pieces) => pieces.join("").trim());
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "ENOTFOUND" || code === "ENODATA") return [];
    throw new RemitError(
      "provider_failed",
      `DNS gave no answer for ${name} (${code}). Try again, or ask the operator to verify the domain.`,
    );
  }
}

export const addDomain = defineOperation({
  ...routes.addDomain,
  async handle(context, { domain }) {
    await claimDomain(context, domain);
    return viewSso(context);
  },
});

export const verifyDomain = defineOperation({
  ...routes.verifyDomain,
  async prepare(platform, { tenant }, { domain }) {
    const rows = await platform.database.withTenant(tenant, (db) =>
      db.select().from(domains).where(eq(domains.domain, domain)),
    );
    const { name, value } = dnsRecord(found(rows, `claim to ${domain}`));
    if ((await textRecords(platform, name)).includes(value)) return undefined;
    throw new RemitError(
      "conflict",
      `${name} has no TXT record ${value} yet. A new record can take an hour to be seen.`,
    );
  },
  async handle(context, { domain }) {
    await markVerified(context, domain, "dns");
    return viewSso(context);
  },
});

export const removeDomain = defineOperation({
  ...routes.removeDomain,
  async handle(context, { domain }) {
    found(await context.db.delete(domains).where(eq(domains.domain, domain)).returning(), `claim to ${domain}`);
    context.audit({ type: "domain.removed", payload: { domain } });
    return viewSso(context);
  },
});

export async function verifyDomainAsOperator(
  platform: Platform,
  input: { slug: string; domain: string; reason?: string | undefined },
): Promise<void> {
  const domain = parseInput(DomainName, input.domain);
  await transact(platform, { ...(await operatorOf(platform, input.slug)), reason: input.reason }, async (work) => {
    await claimDomain(work, domain);
    await markVerified(work, domain, "operator");
  });
}

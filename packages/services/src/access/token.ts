import { type Member, RemitError } from "@remit/contracts";
import { members, type Tenant, type TenantDb, tokens } from "@remit/db";
import { eq } from "drizzle-orm";
import { memberWithId } from "../members/read.ts";
import { recordRefusal } from "../operation/refusals.ts";
import { type OrganisationRow, organisationRow } from "../organisations/read.ts";
import type { Platform } from "../platform/platform.ts";
import { hashToken } from "../secrets/bearer.ts";
import { tenantInToken } from "./tenants.ts";

export interface HeldToken {
  tenant: Tenant;
  token: typeof tokens.$inferSelect;
  member: Member;
  madeBy: string | null;
  ownedBy: string | null;
  organisation: OrganisationRow;
}

const LAST_USED_PRECISION_MS = 60_000;

function whyDead({ token, member }: HeldToken): string | null {
  if (token.revokedAt) return "The token has been revoked.";
  if (token.expiresAt <= new Date()) return "The token has expired.";
  // A SCIM token is the organisation's, and outlasts whoever made it.
  return member.active || token.kind === "scim" ? null : "The token's holder has been removed.";
}

async function lookUp(db: TenantDb, tenant: Tenant, secret: string): Promise<HeldToken | null> {
  const [row] = await db
    .select({ token: tokens, madeBy: members.madeBy, ownedBy: members.ownedBy })
    .from(tokens)
    .innerJoin(members, eq(members.id, tokens.memberId))
    .where(eq(tokens.hash, hashToken(secret)));
  if (!row) return null;
  const { token } = row;
  const held = {
    ...row,
    tenant,
    member: await memberWithId(db, token.memberId),
    organisation: await organisationRow(db),
  };
  if (!whyDead(held) && Date.now() - (token.lastUsedAt?.getTime() ?? 0) > LAST_USED_PRECISION_MS) {
    await db.update(tokens).set({ lastUsedAt: new Date() }).where(eq(tokens.id, token.id));
  }
  return held;
}

export function bearerIn(headers: Headers): string {
  return /^Bearer +(\S+)$/i.exec(headers.get("authorization") ?? "")?.[1] ?? "";
}

export function unknownToken(): RemitError {
  return new RemitError("unauthenticated", "The token is not valid. It may have expired or been revoked.");
}

/** The hash covers the prefix, so a token of one kind is never found as another. */
export async function checkToken(
  platform: Platform,
  kind: "api" | "scim",
  headers: Headers,
  operation: string,
): Promise<HeldToken> {
  const secret = bearerIn(headers);
  const tenant = tenantInToken(kind, secret);
  const held = tenant && (await platform.database.withTenant(tenant, (db) => lookUp(db, tenant, secret)));
  if (!held) throw unknownToken();
  const fault = whyDead(held);
  if (!fault) return held;
  const refusal = new RemitError("unauthenticated", `The token is not valid. ${fault}`);
  const actor = { kind: "token", id: held.token.id, ...(kind === "api" && { on_behalf_of: held.member.id }) } as const;
  await recordRefusal(platform, { tenant: held.tenant, actor }, operation, refusal, "seldom");
  throw refusal;
}

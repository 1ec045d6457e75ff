import { countRows } from "../operation/count.ts";
import { type Permission, RemitError, routes, type Token } from "@remit/contracts";
import { withNeeds } from "@remit/core";
import { tokens } from "@remit/db";
import { and, eq, gt, isNull } from "drizzle-orm";
import { only, requirePerson } from "../access/scope.ts";
import { holdMembership } from "../members/locks.ts";
import { defineOperation } from "../operation/define.ts";
import type { Work } from "../operation/transact.ts";
import { mintToken } from "../secrets/bearer.ts";
import { viewToken } from "./list.ts";

export interface TokenRequest {
  name: string;
  expires_in_days: number;
  kind?: "personal" | "service" | "scim";
  scopes?: Permission[] | undefined;
  production?: boolean;
}

const DAY_MS = 86_400_000;
const MOST_FOR_A_MEMBER = 200;

export function inDays(days: number): Date {
  return new Date(Date.now() + days * DAY_MS);
}

export async function issueToken(
  { db, audit }: Work,
  memberId: string,
  request: TokenRequest,
): Promise<Token & { token: string }> {
  const { name, kind = "personal", production = false } = request;
  const scopes = request.scopes && withNeeds(request.scopes);
  const { token, hash } = mintToken(kind === "scim" ? "scim" : "api", db.orgId);
  const values = { memberId, name, hash, kind, scopes, production, expiresAt: inDays(request.expires_in_days) };
  const view = viewToken(only(await db.insert(tokens).values(values).returning()));
  const terms = {
    name,
    kind,
    expires_at: view.expires_at,
    ...(scopes && { scopes }),
    ...(production && { production }),
  };
  audit({ type: "token.created", payload: { id: view.id, member_id: memberId, ...terms } });
  return { ...view, token };
}

export const createToken = defineOperation({
  ...routes.createToken,
  async handle(context, input) {
    const { db, caller } = context;
    // Otherwise a stolen token could outlive its own expiry and revocation.
    requirePerson(caller, "create another");
    await holdMembership(context);
    const live = and(eq(tokens.memberId, caller.member.id), isNull(tokens.revokedAt), gt(tokens.expiresAt, new Date()));
    if ((await countRows(db, tokens, live)) >= MOST_FOR_A_MEMBER) {
      throw new RemitError(
        "too_large",
        `You have ${MOST_FOR_A_MEMBER} live tokens, which is the limit. Revoke one first.`,
      );
    }
    return issueToken(context, caller.member.id, input);
  },
});

import { RemitError, routes, type Token } from "@remit/contracts";
import { tokens } from "@remit/db";
import { only } from "../access/scope.ts";
import { defineOperation } from "../operation/define.ts";
import type { Work } from "../operation/transact.ts";
import { mintToken } from "../secrets/bearer.ts";
import { viewToken } from "./list.ts";

const DAY_MS = 86_400_000;

export async function issueToken(
  { db, audit }: Work,
  memberId: string,
  { name, expires_in_days }: { name: string; expires_in_days: number },
): Promise<Token & { token: string }> {
  const { token, hash } = mintToken("api", db.orgId);
  const expiresAt = new Date(Date.now() + expires_in_days * DAY_MS);
  const view = viewToken(only(await db.insert(tokens).values({ memberId, name, hash, expiresAt }).returning()));
  audit({ type: "token.created", payload: { id: view.id, member_id: memberId, expires_at: view.expires_at } });
  return { ...view, token };
}

export const createToken = defineOperation({
  ...routes.createToken,
  async handle(context, input) {
    // Otherwise a stolen token could outlive its own expiry and revocation.
    if (context.caller.actor.kind !== "member") {
      throw new RemitError("forbidden", "A token cannot create another. Sign in to the dashboard to create one.");
    }
    return issueToken(context, context.caller.member.id, input);
  },
});

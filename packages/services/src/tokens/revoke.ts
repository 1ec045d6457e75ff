import { routes } from "@remit/contracts";
import { tokens } from "@remit/db";
import { and, eq } from "drizzle-orm";
import { found } from "../access/scope.ts";
import { defineOperation } from "../operation/define.ts";
import { ownTokens, viewToken } from "./list.ts";

export const revokeToken = defineOperation({
  ...routes.revokeToken,
  async handle({ db, caller, audit }, { token_id }) {
    const own = and(ownTokens(caller), eq(tokens.id, token_id));
    const token = found(await db.update(tokens).set({ revokedAt: new Date() }).where(own).returning(), "such token");
    audit({ type: "token.revoked", payload: { id: token.id } });
    return viewToken(token);
  },
});

import { routes } from "@remit/contracts";
import { connections } from "@remit/db";
import { and, eq, isNull } from "drizzle-orm";
import { authorise } from "../access/scope.ts";
import { McpProblem } from "../mcp/problem.ts";
import { defineOperation } from "../operation/define.ts";
import { transact, type Work } from "../operation/transact.ts";
import { changeableConnection, revocableConnection } from "./access.ts";
import { type OAuthGrant, openCredential } from "./credential.ts";
import { type ConnectionRow, viewConnection, viewEvenIfArchived } from "./read.ts";
import { lockConnection, replaceCredential } from "./rows.ts";
import { withEgress } from "./visit.ts";

export async function revoke({ db, audit }: Work, { id, name, revokedAt }: ConnectionRow): Promise<void> {
  if (revokedAt) return;
  await db.update(connections).set({ revokedAt: new Date(), lastTest: null }).where(eq(connections.id, id));
  audit({ type: "connection.revoked", payload: { id, name } });
}

/** Takes the tokens out of a locked connection. */
async function dropGrant(work: Work, row: ConnectionRow): Promise<OAuthGrant | undefined> {
  if (!row.authorisedAt) return undefined;
  const { oauth, ...rest } = await openCredential(work, row);
  await replaceCredential(work, row, rest);
  return oauth;
}

/** For a member who is being removed. */
export async function revokeOwnConnections(work: Work, memberId: string): Promise<void> {
  const own = and(eq(connections.memberId, memberId), isNull(connections.revokedAt));
  for (const row of await work.db.select().from(connections).where(own).for("no key update")) {
    await revoke(work, row);
    await dropGrant(work, row);
  }
}

/** It only takes authority away, so it needs no second factor. */
export const revokeConnection = defineOperation({
  ...routes.revokeConnection,
  async handle(context, { name }) {
    const { caller } = context;
    const row = await revocableConnection(context, name);
    if (row.memberId === caller.member.id) authorise(caller, "runs:create");
    else authorise(caller, "connections:write", row.teamId);
    await revoke(context, row);
    return viewEvenIfArchived(context, row);
  },
  async conclude(platform, caller, connection) {
    const grant = await transact(platform, caller, async (work) => {
      const row = await lockConnection(work.db, connection.id);
      return row.revokedAt ? dropGrant(work, row) : undefined;
    });
    if (!grant) return connection;
    const { revokeGrant } = await import("../mcp/oauth/tokens.ts");
    // Remit has forgotten the tokens whether or not their server hears of it.
    await withEgress(platform, (way) => revokeGrant(way, grant)).catch((error: unknown) => {
      if (!(error instanceof McpProblem)) throw error;
    });
    return connection;
  },
});

export const reinstateConnection = defineOperation({
  ...routes.reinstateConnection,
  async handle(context, { name }) {
    const row = await changeableConnection(context, name, "Reinstating");
    if (row.revokedAt) {
      await dropGrant(context, row);
      await context.db.update(connections).set({ revokedAt: null }).where(eq(connections.id, row.id));
      context.audit({ type: "connection.reinstated", payload: { id: row.id, name } });
    }
    return viewConnection(context, name);
  },
});

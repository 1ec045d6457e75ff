import { RemitError, type RouteName } from "@remit/contracts";
import { triggers } from "@remit/db";
import { and, eq, isNull } from "drizzle-orm";
import { recordRefusal } from "../operation/refusals.ts";
import type { Platform } from "../platform/platform.ts";
import { hashToken } from "../secrets/bearer.ts";
import { asTrigger } from "../triggers/owner.ts";
import type { Caller, Proved } from "./caller.ts";
import { tenantInToken } from "./tenants.ts";
import { unknownToken } from "./token.ts";

/** All that a trigger's token may ask for. Each of these finds a run through `readable`. */
const OPERATIONS: readonly RouteName[] = [
  "fireTrigger",
  "listRuns",
  "findIds",
  "getRun",
  "cancelRun",
  "listRunEvents",
  "streamRunEvents",
  "getRunDiff",
  "getRunLog",
  "listArtifacts",
  "getRunFile",
];

/** Null if the token is not of a trigger's kind. */
export async function asTriggerToken(platform: Platform, token: string, operation: string): Promise<Proved | null> {
  const tenant = tenantInToken("trigger", token);
  if (!tenant) return null;
  const held = await platform.database.withTenant(tenant, async (db) => {
    const [row] = await db
      .select()
      .from(triggers)
      .where(and(eq(triggers.tokenHash, hashToken(token)), isNull(triggers.archivedAt)));
    return row && { row, caller: await asTrigger(db, row) };
  });
  if (!held) throw unknownToken();
  const { row, caller } = held;
  const expired = !row.tokenExpiresAt || row.tokenExpiresAt <= new Date();
  if (!expired && caller.member.active) return caller;
  const fault = expired ? "The token has expired." : "Its trigger's owner has been removed.";
  const refusal = new RemitError("unauthenticated", `The token is not valid. ${fault}`);
  await recordRefusal(platform, caller, operation, refusal, "seldom");
  throw refusal;
}

export function requireWithinTrigger({ triggerId }: Caller, operation: RouteName): void {
  if (triggerId === undefined || OPERATIONS.includes(operation)) return;
  throw new RemitError("forbidden", "A trigger's token can only fire that trigger, and follow and cancel its runs.");
}

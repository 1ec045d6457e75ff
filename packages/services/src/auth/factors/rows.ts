import type { AuthStore } from "@remit/db";
import { and, eq, inArray, isNull, ne, or } from "drizzle-orm";

export type FactorRow = AuthStore["schema"]["factor"]["$inferSelect"];

/**
 * The factors that a session may use. Those added from a provider's session serve only such sessions: otherwise a
 * provider could give itself a passkey to the whole account, or a code that locks its owner out.
 */
export function factorsOf(
  { db, schema: { factor } }: AuthStore,
  { user, boundTo }: { user: { id: string }; boundTo: string | null },
): Promise<FactorRow[]> {
  const usable = or(isNull(factor.boundTo), boundTo ? eq(factor.boundTo, boundTo) : undefined);
  return db
    .select()
    .from(factor)
    .where(and(eq(factor.userId, user.id), usable))
    .orderBy(factor.createdAt);
}

export async function withSecondFactor(
  { db, schema: { factor } }: AuthStore,
  userIds: string[],
  orgId: string,
): Promise<Set<string>> {
  const usable = and(ne(factor.kind, "recovery_code"), or(isNull(factor.boundTo), eq(factor.boundTo, orgId)));
  const rows = await db
    .selectDistinct({ id: factor.userId })
    .from(factor)
    .where(and(inArray(factor.userId, userIds), usable));
  return new Set(rows.map(({ id }) => id));
}

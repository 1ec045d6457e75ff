import { isIP } from "node:net";
import { RateLimited } from "@remit/contracts";
import type { AuthStore } from "@remit/db";
import { eq, lt, sql } from "drizzle-orm";
import { isFirstLately } from "../operation/refusals.ts";
import { hashToken } from "../secrets/bearer.ts";
import type { Session } from "./sessions.ts";

export interface Limit {
  most: number;
  minutes: number;
  /** Begins the refusal. */
  what: string;
}

/** The last entries of X-Forwarded-For are the operator's proxies' own word. The caller wrote those before them. */
export function callerAddress(headers: Headers, hops: number): string | null {
  const entry = hops > 0 ? (headers.get("x-forwarded-for")?.split(",").at(-hops)?.trim() ?? "") : "";
  const address = entry.replace(/^\[(.*)\](:\d+)?$/, "$1").replace(/^(?:::ffff:)?([\d.]+)(:\d+)?$/i, "$1");
  return isIP(address) ? address : null;
}

/** One subscriber holds a whole IPv6 /64. */
export function networkOf(address: string | null): string {
  if (!address?.includes(":")) return address ?? "unknown";
  const [head = [], tail = []] = address.split("::").map((part) => (part ? part.split(":") : []));
  const groups = [...head, ...Array.from({ length: 8 - head.length - tail.length }, () => "0"), ...tail];
  return groups
    .slice(0, 4)
    .map((group) => Number.parseInt(group, 16).toString(16))
    .join(":");
}

/** A provider's sessions are counted apart, so that it cannot use up what the person has elsewhere. */
export function holderOf({ user, boundTo }: Session): string {
  return `${user.id}/${boundTo ?? ""}`;
}

async function sweep({ db, schema }: AuthStore): Promise<void> {
  await db.delete(schema.rateLimit).where(lt(schema.rateLimit.lastRequest, Date.now()));
  for (const table of [schema.verification, schema.session])
    await db.delete(table).where(lt(table.expiresAt, new Date()));
}

/** Counts one attempt, in the database so that every replica shares the count, and refuses it past the limit. */
export async function spend(store: AuthStore, name: string, { most, minutes, what }: Limit): Promise<void> {
  if (isFirstLately("sweep of sign-ins")) await sweep(store);
  const { rateLimit } = store.schema;
  const [key, now] = [hashToken(name), Date.now()];
  const ends = now + minutes * 60_000;
  const over = sql`${rateLimit.lastRequest} <= ${now}`;
  const [row] = await store.db
    .insert(rateLimit)
    .values({ id: key, key, count: 1, lastRequest: ends })
    .onConflictDoUpdate({
      target: rateLimit.id,
      set: {
        count: sql`case when ${over} then 1 else ${rateLimit.count} + 1 end`,
        lastRequest: sql`case when ${over} then ${ends} else ${rateLimit.lastRequest} end`,
      },
    })
    .returning();
  if (!row || row.count > most) throw new RateLimited(what, Math.ceil(((row?.lastRequest ?? ends) - now) / 1000));
}

/** Takes back the count of an attempt that turned out right. */
async function refund({ db, schema: { rateLimit } }: AuthStore, name: string): Promise<void> {
  await db
    .update(rateLimit)
    .set({ count: sql`greatest(${rateLimit.count} - 1, 0)` })
    .where(eq(rateLimit.id, hashToken(name)));
}

/** Runs a check of something guessable under each limit. Only wrong guesses stay counted. */
export async function guess(
  store: AuthStore,
  limits: Record<string, Limit>,
  check: () => Promise<boolean>,
): Promise<boolean> {
  for (const [name, limit] of Object.entries(limits)) await spend(store, name, limit);
  if (!(await check())) return false;
  for (const name of Object.keys(limits)) await refund(store, name);
  return true;
}

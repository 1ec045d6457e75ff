import { HIDDEN_IN_URL } from "@remit/contracts";
import type { Access } from "../operation/transact.ts";
import type { Binding } from "../secrets/binding.ts";
import type { WebhookRow } from "./rows.ts";

interface SigningKey {
  secret: string;
  /** In milliseconds since 1970. Only the newest key has no end. */
  until?: number;
}

/** Where an endpoint's events go, and what signs them. All of it is sealed, since an address may hold a token. */
export interface Destination {
  url: string;
  /** Newest first. Slack takes no signature, and so has none. */
  keys: SigningKey[];
}

type Place = Pick<WebhookRow, "id" | "format" | "shownUrl">;

const PLAIN_WORD = /^[a-z_.-]{0,20}\d{0,2}$/;
const MOST_KEYS = 5;

/** An address as people may see it. Of one that was given as a secret, that is only its origin. */
export function shownUrl(address: string, isSecret: boolean): string {
  const { origin, pathname, search } = new URL(address);
  if (isSecret) return `${origin}/${HIDDEN_IN_URL}`;
  const parts = pathname.split("/").map((part) => (PLAIN_WORD.test(part) ? part : HIDDEN_IN_URL));
  return origin + parts.join("/") + (search && `?${HIDDEN_IN_URL}`);
}

/** What a receiver could repeat in its answer, and the log must not keep. */
export function secretsOfDestination({ url, keys }: Destination, shown: string): string[] {
  const { pathname, searchParams } = new URL(url);
  const hidden = [...pathname.split("/"), ...searchParams.keys(), ...searchParams.values()];
  return [
    ...keys.flatMap(({ secret }) => [secret, secret.slice("whsec_".length)]),
    ...hidden.filter((part) => part.length >= 6 && !shown.includes(part)),
  ];
}

export function keysInForce(keys: readonly SigningKey[]): SigningKey[] {
  return keys.filter(({ until = Infinity }) => until > Date.now());
}

/** No earlier key outlasts the overlap, so an overlap of nothing ends them all. */
export function rotated(keys: readonly SigningKey[], secret: string, overlapHours: number): SigningKey[] {
  const end = Date.now() + overlapHours * 3_600_000;
  const earlier = keys
    .filter((key) => key.secret !== secret)
    .map((key) => ({ ...key, until: Math.min(key.until ?? end, end) }));
  return [{ secret }, ...keysInForce(earlier)].slice(0, MOST_KEYS);
}

function bindingOf({ id, format, shownUrl: shown }: Place): Binding {
  return { purpose: "webhook", row: id, destination: `${format} ${shown}` };
}

/** The columns that hold a destination. */
export async function sealDestination(
  { db, platform }: Access,
  place: Place,
  destination: Destination,
): Promise<Pick<WebhookRow, "sealed" | "overlapUntil">> {
  const ends = destination.keys.flatMap(({ until }) => until ?? []);
  return {
    sealed: await platform.vault.seal(db, bindingOf(place), destination),
    overlapUntil: ends.length > 0 ? new Date(Math.max(...ends)) : null,
  };
}

export function openDestination({ db, platform }: Access, row: WebhookRow): Promise<Destination> {
  if (!row.sealed) throw new Error("A deleted endpoint has no destination.");
  return platform.vault.open(db, bindingOf(row), row.sealed);
}

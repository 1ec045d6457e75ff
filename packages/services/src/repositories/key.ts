import type { BoundConnection, RunSpec } from "@remit/contracts";
import { openBound, type User, userOf } from "../connections/bind.ts";
import { type Lease, withLease } from "../execution/lease.ts";
import type { Work } from "../operation/transact.ts";
import { closestTo } from "./address.ts";
import type { GitKey } from "./login.ts";

/** The connection that fetches a run's repository, and publishes to it. */
export function sourceConnection({ source, connections }: RunSpec): BoundConnection | undefined {
  return source.kind === "url" ? connections?.find(({ id }) => id === source.connection_id) : undefined;
}

/** Throws ConnectionUnusable. */
export async function openKey(work: Work, bound: BoundConnection, user: User): Promise<GitKey> {
  return { ...bound, secret: (await openBound(work, bound, user)).credential.secret };
}

/** The key for a run's repository or one of its submodules, as it stands now. Null if none of the run's covers it. */
export async function keyToFetch(lease: Lease, url: string, submodule: boolean): Promise<GitKey | null> {
  const { spec } = lease;
  // Strangers wrote an untrusted run's `.gitmodules`, and could name any repository that the connection reads.
  const offered = spec.tier === "trusted" ? (spec.connections ?? []) : [];
  const bound = submodule ? closestTo(url, offered, (connection) => connection) : sourceConnection(spec);
  return bound ? withLease(lease, (work) => openKey(work, bound, userOf(spec))) : null;
}

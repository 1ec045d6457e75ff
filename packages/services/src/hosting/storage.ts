import { RemitError } from "@remit/contracts";
import { artifacts, type TenantDb, uploads } from "@remit/db";
import { inArray } from "drizzle-orm";
import type { Context } from "../operation/define.ts";
import { takeTurn } from "../operation/locks.ts";
import type { Platform } from "../platform/platform.ts";
import type { SizeLimit } from "../storage/blobs.ts";
import { limitsOf, storedBytes } from "./use.ts";

const MIB = 2 ** 20;

/** What the organisation may still store, which is negative if a run's diff took it over. Null if it has no limit. */
export async function roomLeft({
  platform,
  db,
  caller,
}: Pick<Context, "platform" | "db" | "caller">): Promise<SizeLimit | null> {
  const { storage_mb: limit } = limitsOf(platform, caller.organisation);
  if (limit === null) return null;
  const message = `This does not fit in the organisation's ${limit} MiB of storage. Ask the operator for more.`;
  return { bytes: limit * MIB - (await storedBytes(db)), refusal: new RemitError("quota_exceeded", message) };
}

/** A run's diff and log are always kept, so the limit is held when it is created. */
export async function refuseIfFull(context: Context): Promise<void> {
  const room = await roomLeft(context);
  if (room && room.bytes <= 0) throw room.refusal;
}

/** Deletes those of the blobs that no upload or artifact has. Whoever adds one of those takes the same turn. */
export async function discardUnused({ blobs }: Platform, db: TenantDb, digests: string[]): Promise<void> {
  await takeTurn(db, "storage");
  const unused = new Set(digests);
  for (const table of [uploads, artifacts]) {
    const rows = await db
      .select({ sha256: table.sha256 })
      .from(table)
      .where(inArray(table.sha256, digests))
      .groupBy(table.sha256);
    for (const { sha256 } of rows) unused.delete(sha256);
  }
  await blobs.remove(db, [...unused]);
}

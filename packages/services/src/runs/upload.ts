import { MAX_UPLOAD_BYTES, RemitError, routes } from "@remit/contracts";
import { uploads } from "@remit/db";
import type { Caller } from "../access/caller.ts";
import { only } from "../access/scope.ts";
import { discardUnused, roomLeft } from "../hosting/storage.ts";
import { type Context, defineOperation } from "../operation/define.ts";
import { takeTurn } from "../operation/locks.ts";
import type { Platform } from "../platform/platform.ts";
import type { StoredBlob } from "../storage/blobs.ts";

export async function recordUpload(context: Context, blob: StoredBlob): Promise<StoredBlob & { id: string }> {
  const { db, caller, audit, platform } = context;
  await takeTurn(db, "storage");
  if (!(await platform.blobs.has(caller.tenant, blob.sha256))) {
    throw new RemitError("conflict", "Another copy of the same bytes was refused or erased meanwhile. Send it again.");
  }
  const { id } = only(
    await db
      .insert(uploads)
      .values({ memberId: caller.member.id, ...blob })
      .returning(),
  );
  // Uploads that arrive together may each have fitted alone.
  const room = await roomLeft(context);
  if (room && room.bytes < 0) throw room.refusal;
  audit({ type: "upload.stored", payload: { id, ...blob } });
  return { id, ...blob };
}

/** A file with no row would count against no limit. */
function discardUnrecorded(platform: Platform, { tenant }: Caller, { sha256 }: StoredBlob): Promise<void> {
  return platform.database.withTenant(tenant, (db) => discardUnused(platform, db, [sha256]));
}

export const createUpload = defineOperation({
  ...routes.createUpload,
  async prepare(platform, caller, { body }) {
    const room = await platform.database.withTenant(caller.tenant, (db) => roomLeft({ platform, db, caller }));
    if (room && room.bytes < MAX_UPLOAD_BYTES) return platform.blobs.put(caller.tenant, body, room);
    const refusal = new RemitError("too_large", `The upload is over ${MAX_UPLOAD_BYTES / 2 ** 20} MiB.`);
    return platform.blobs.put(caller.tenant, body, { bytes: MAX_UPLOAD_BYTES, refusal });
  },
  handle: (context, _input, blob) => recordUpload(context, blob),
  abandon: discardUnrecorded,
});

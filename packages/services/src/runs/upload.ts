import { MAX_UPLOAD_BYTES, routes } from "@remit/contracts";
import { uploads } from "@remit/db";
import { only } from "../access/scope.ts";
import { type Context, defineOperation } from "../operation/define.ts";
import type { StoredBlob } from "../platform/blobs.ts";

export async function recordUpload(
  { db, caller, audit }: Context,
  blob: StoredBlob,
): Promise<StoredBlob & { id: string }> {
  const { id } = only(
    await db
      .insert(uploads)
      .values({ memberId: caller.member.id, ...blob })
      .returning(),
  );
  audit({ type: "upload.stored", payload: { id, ...blob } });
  return { id, ...blob };
}

export const createUpload = defineOperation({
  ...routes.createUpload,
  prepare: ({ blobs }, { tenant }, { body }) => blobs.put(tenant, body, MAX_UPLOAD_BYTES),
  handle: (context, _input, blob) => recordUpload(context, blob),
});

import { existsSync } from "node:fs";
import { open, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { Readable } from "node:stream";
import { RemitError, Sha256 } from "@remit/contracts";
import type { Tenant } from "@remit/db";
import type { Blobs } from "./blobs.ts";
import { removeFolder, writeDraft } from "./folder.ts";

const missing = (): RemitError =>
  new RemitError("not_found", "The file is recorded, but is missing from Remit's data folder.");

export function diskBlobs(root: string): Blobs {
  const pathOf = ({ orgId }: Tenant, sha256: string): string => join(root, orgId, Sha256.parse(sha256));

  return {
    async put(tenant, content, limit) {
      await using draft = await writeDraft(root, tenant, content, { limit, flush: true });
      await rename(draft.path, pathOf(tenant, draft.blob.sha256));
      return draft.blob;
    },
    async read(tenant, sha256) {
      const file = await open(pathOf(tenant, sha256)).catch((error: NodeJS.ErrnoException) => {
        throw error.code === "ENOENT" ? missing() : error;
      });
      return Readable.toWeb(file.createReadStream()) as ReadableStream<Uint8Array>;
    },
    async localCopy(tenant, sha256) {
      const path = pathOf(tenant, sha256);
      if (!existsSync(path)) throw missing();
      return { path, [Symbol.asyncDispose]: async () => {} };
    },
    has: async (tenant, sha256) => existsSync(pathOf(tenant, sha256)),
    async remove(tenant, digests) {
      for (const sha256 of digests) await rm(pathOf(tenant, sha256), { force: true });
    },
    removeAll: (tenant) => removeFolder(root, tenant),
    close: async () => {},
  };
}

import { createHash, randomUUID } from "node:crypto";
import { mkdir, readdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Tenant } from "@remit/db";
import type { Chunks, LocalCopy, SizeLimit, StoredBlob } from "./blobs.ts";

/** Writes a file into the tenant's folder, which goes when it is disposed of unless it has been moved. */
export async function writeDraft(
  root: string,
  { orgId }: Tenant,
  content: Chunks,
  { limit, prefix = "", flush }: { limit?: SizeLimit | undefined; prefix?: string; flush: boolean },
): Promise<LocalCopy & { blob: StoredBlob }> {
  const hash = createHash("sha256");
  let size = 0;
  async function* measured(): AsyncIterable<Uint8Array> {
    for await (const chunk of content) {
      size += chunk.length;
      if (limit && size > limit.bytes) throw limit.refusal;
      hash.update(chunk);
      yield chunk;
    }
  }
  await mkdir(join(root, orgId), { recursive: true, mode: 0o700 });
  const path = join(root, orgId, `${prefix}${randomUUID()}.part`);
  const discard = (): Promise<void> => rm(path, { force: true });
  try {
    await writeFile(path, measured(), { mode: 0o600, flush });
  } catch (error) {
    await discard();
    throw error;
  }
  return { path, blob: { size, sha256: hash.digest("hex") }, [Symbol.asyncDispose]: discard };
}

/** None, if there is no such folder. */
export function namesIn(folder: string): Promise<string[]> {
  return readdir(folder).catch((error: NodeJS.ErrnoException) =>
    error.code === "ENOENT" ? [] : Promise.reject(error),
  );
}

/** Removes each file whose name starts with one of the digests. */
export async function removeNamedFor(root: string, { orgId }: Tenant, digests: string[]): Promise<void> {
  const names = await namesIn(join(root, orgId));
  const unwanted = new Set(digests);
  for (const name of names) if (unwanted.has(name.slice(0, 64))) await rm(join(root, orgId, name), { force: true });
}

export function removeFolder(root: string, { orgId }: Tenant): Promise<void> {
  return rm(join(root, orgId), { recursive: true, force: true, maxRetries: 3 });
}

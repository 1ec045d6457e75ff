import { randomUUID } from "node:crypto";
import { createReadStream } from "node:fs";
import { RemitError, Sha256 } from "@remit/contracts";
import type { Tenant } from "@remit/db";
import type { Blobs } from "./blobs.ts";
import type { Bucket } from "./bucket.ts";
import { removeFolder, removeNamedFor, writeDraft } from "./folder.ts";
import type { S3Settings } from "./settings.ts";
import { explain } from "./unavailable.ts";

const AT_ONCE = 16;

/** The SDK takes a while to load, and most installs keep their files on disk. */
const open = async (settings: S3Settings): Promise<Bucket> => (await import("./bucket.ts")).openBucket(settings);

async function removeEach(bucket: Bucket, keys: string[]): Promise<void> {
  for (let at = 0; at < keys.length; at += AT_ONCE) {
    await Promise.all(keys.slice(at, at + AT_ONCE).map((key) => bucket.remove(key)));
  }
}

/** Does once all that Remit will ask of the bucket. */
export async function checkBucket(settings: S3Settings): Promise<void> {
  let bucket: Bucket | undefined;
  try {
    bucket = await open(settings);
    const probe = `probe-${randomUUID()}`;
    // First, because some stores make a bucket that is written to.
    await bucket.list(probe);
    await bucket.put(probe, "Remit writes this as it starts, and removes it.");
    await new Response(await bucket.get(probe)).arrayBuffer();
    await bucket.remove(probe);
  } catch (error) {
    const { problem, fix } = explain(error);
    throw new Error(`The object store at ${settings.endpoint} cannot be used: ${problem}. To fix it, ${fix}.`);
  } finally {
    bucket?.close();
  }
}

/** A blob's name is its digest, so it passes through a file in `root` on its way in. */
export function bucketBlobs(root: string, settings: S3Settings): Blobs {
  const keyOf = ({ orgId }: Tenant, sha256: string): string => `${orgId}/${Sha256.parse(sha256)}`;
  let opening: Promise<Bucket> | undefined;

  async function ask<Result>(request: (bucket: Bucket) => Promise<Result>): Promise<Result> {
    try {
      opening ??= open(settings).catch((error: unknown) => {
        opening = undefined;
        throw error;
      });
      return await request(await opening);
    } catch (error) {
      throw explain(error);
    }
  }

  async function read(tenant: Tenant, sha256: string): Promise<ReadableStream<Uint8Array>> {
    const key = keyOf(tenant, sha256);
    const body = await ask((bucket) => bucket.get(key));
    if (!body) throw new RemitError("not_found", "The file is recorded, but is missing from Remit's object store.");
    return body;
  }

  return {
    read,
    async put(tenant, content, limit) {
      await using draft = await writeDraft(root, tenant, content, { limit, flush: false });
      await ask((bucket) => bucket.put(keyOf(tenant, draft.blob.sha256), createReadStream(draft.path)));
      return draft.blob;
    },
    async localCopy(tenant, sha256) {
      // Named for its digest, so that erasure finds one that a killed worker left.
      const copy = await writeDraft(root, tenant, await read(tenant, sha256), { prefix: `${sha256}.`, flush: false });
      if (copy.blob.sha256 === sha256) return copy;
      await copy[Symbol.asyncDispose]();
      throw new RemitError("conflict", "The file in Remit's object store is not the one that was recorded.");
    },
    has: (tenant, sha256) => ask((bucket) => bucket.has(keyOf(tenant, sha256))),
    async remove(tenant, digests) {
      if (digests.length === 0) return;
      const keys = digests.map((sha256) => keyOf(tenant, sha256));
      await removeNamedFor(root, tenant, digests);
      await ask((bucket) => removeEach(bucket, keys));
    },
    async removeAll(tenant) {
      await removeFolder(root, tenant);
      await ask(async (bucket) => {
        const start = `${tenant.orgId}/`;
        for (let keys; (keys = await bucket.list(start)).length > 0;) await removeEach(bucket, keys);
        // Those of an object whose removal was cut short are in no list of objects.
        await bucket.removeVersions(start);
      });
    },
    close: async () => (await opening?.catch(() => undefined))?.close(),
  };
}

import { join } from "node:path";
import type { RemitError } from "@remit/contracts";
import type { Tenant } from "@remit/db";
import { bucketBlobs } from "./bucket-blobs.ts";
import { diskBlobs } from "./disk-blobs.ts";
import type { Settings } from "../platform/settings.ts";

export interface StoredBlob {
  size: number;
  sha256: string;
}

export type Chunks = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

export interface SizeLimit {
  bytes: number;
  refusal: RemitError;
}

/** A file on this host, to be read and not changed. */
export interface LocalCopy extends AsyncDisposable {
  path: string;
}

/** Uploads and artifacts, kept for each organisation under their SHA-256. */
export interface Blobs {
  put(tenant: Tenant, content: Chunks, limit?: SizeLimit): Promise<StoredBlob>;
  /** Throws `not_found` if it is missing, as `localCopy` does. */
  read(tenant: Tenant, sha256: string): Promise<ReadableStream<Uint8Array>>;
  localCopy(tenant: Tenant, sha256: string): Promise<LocalCopy>;
  has(tenant: Tenant, sha256: string): Promise<boolean>;
  /** One that is not there is no error. */
  remove(tenant: Tenant, digests: string[]): Promise<void>;
  removeAll(tenant: Tenant): Promise<void>;
  close(): Promise<void>;
}

export function createBlobs({ dataDir, s3 }: Pick<Settings, "dataDir" | "s3">): Blobs {
  const root = join(dataDir, "blobs");
  return s3 ? bucketBlobs(root, s3) : diskBlobs(root);
}

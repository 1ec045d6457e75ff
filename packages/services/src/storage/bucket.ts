import { readFileSync } from "node:fs";
import type { Readable } from "node:stream";
import {
  DeleteObjectCommand,
  GetObjectCommand,
  HeadObjectCommand,
  ListObjectsV2Command,
  ListObjectVersionsCommand,
  S3Client,
} from "@aws-sdk/client-s3";
import { Upload } from "@aws-sdk/lib-storage";
import type { S3Settings } from "./settings.ts";
import { StorageUnavailable, statusOf } from "./unavailable.ts";

/** Keys are relative to the configured prefix. Errors are the SDK's own. */
export interface Bucket {
  put(key: string, body: Readable | string): Promise<void>;
  /** Null if there is no such object. */
  get(key: string): Promise<ReadableStream<Uint8Array> | null>;
  has(key: string): Promise<boolean>;
  /** The first page of the keys that start with this. */
  list(start: string): Promise<string[]>;
  /** With every version of it, if the bucket keeps versions. */
  remove(key: string): Promise<void>;
  removeVersions(start: string): Promise<void>;
  close(): void;
}

function secretOf({ secret, secretFile }: S3Settings): string {
  if (secret) return secret;
  if (!secretFile) {
    throw new StorageUnavailable(
      "this process has no secret key",
      "set REMIT_S3_SECRET_ACCESS_KEY or REMIT_S3_SECRET_ACCESS_KEY_FILE",
    );
  }
  try {
    return readFileSync(secretFile, "utf8").trim();
  } catch {
    throw new StorageUnavailable("its secret key cannot be read", "check REMIT_S3_SECRET_ACCESS_KEY_FILE");
  }
}

export function openBucket(settings: S3Settings): Bucket {
  const { bucket: Bucket, prefix } = settings;
  const client = new S3Client({
    // Each is given, so that the SDK looks for none in a profile, the environment or a metadata service.
    endpoint: settings.endpoint,
    region: settings.region,
    credentials: { accessKeyId: settings.keyId, secretAccessKey: secretOf(settings) },
    defaultsMode: "standard",
    forcePathStyle: settings.pathStyle,
    // Many other stores do not know the checksums that the SDK adds unasked.
    requestChecksumCalculation: "WHEN_REQUIRED",
    responseChecksumValidation: "WHEN_REQUIRED",
    requestHandler: {
      connectionTimeout: 5000,
      socketTimeout: 60_000,
      // A download holds its connection for as long as its reader takes, so a limit would let slow ones stop the rest.
      httpAgent: { maxSockets: Infinity },
      httpsAgent: { maxSockets: Infinity },
    },
  });

  async function removeVersions(start: string): Promise<void> {
    for (;;) {
      const page = await client.send(new ListObjectVersionsCommand({ Bucket, Prefix: prefix + start }));
      // The markers go last, or an older version would show again meanwhile.
      for (const { Key, VersionId } of [...(page.Versions ?? []), ...(page.DeleteMarkers ?? [])]) {
        await client.send(new DeleteObjectCommand({ Bucket, Key, VersionId }));
      }
      if (!page.IsTruncated) return;
    }
  }

  return {
    async put(key, Body) {
      await new Upload({ client, params: { Bucket, Key: prefix + key, Body } }).done();
    },
    get: (key) =>
      client.send(new GetObjectCommand({ Bucket, Key: prefix + key })).then(
        ({ Body }) => Body?.transformToWebStream() as ReadableStream<Uint8Array>,
        (error: Error) => (error.name === "NoSuchKey" ? null : Promise.reject(error)),
      ),
    has: (key) =>
      client.send(new HeadObjectCommand({ Bucket, Key: prefix + key })).then(
        () => true,
        (error: Error) => (statusOf(error) === 404 ? false : Promise.reject(error)),
      ),
    async list(start) {
      const { Contents = [] } = await client.send(new ListObjectsV2Command({ Bucket, Prefix: prefix + start }));
      return Contents.flatMap(({ Key }) => Key?.slice(prefix.length) ?? []);
    },
    async remove(key) {
      const { DeleteMarker } = await client.send(new DeleteObjectCommand({ Bucket, Key: prefix + key }));
      if (DeleteMarker) await removeVersions(key);
    },
    // A store that keeps no versions need not know the request.
    removeVersions: (start) =>
      removeVersions(start).catch((error: unknown) => (statusOf(error) === 501 ? undefined : Promise.reject(error))),
    close: () => client.destroy(),
  };
}

import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import {
  CreateBucketCommand,
  DeleteObjectCommand,
  ListObjectVersionsCommand,
  PutBucketVersioningCommand,
  PutObjectCommand,
  S3Client,
} from "@aws-sdk/client-s3";
import { afterAll, vi } from "vitest";
import { freePort } from "../../../apps/cli/src/local/ports.ts";
import { watch } from "../../../apps/cli/test/support/command.ts";

const newKey = () => ({
  accessKey: randomBytes(8).toString("hex"),
  secretKey: `store${randomBytes(16).toString("hex")}`,
});

/** A real SeaweedFS with its S3 API, all on loopback. Call it at the top level. */
export async function startSeaweed() {
  const home = mkdtempSync(join(tmpdir(), "remit-weed-"));
  const [writer, reader] = [newKey(), newKey()];
  const identities = [
    { name: "writer", credentials: [writer], actions: ["Admin", "Read", "Write", "List"] },
    { name: "reader", credentials: [reader], actions: ["Read", "List"] },
  ];
  writeFileSync(join(home, "s3.json"), JSON.stringify({ identities }));

  const listeners = ["s3", "master", "volume", "filer"].flatMap((part) => [`${part}.port`, `${part}.port.grpc`]);
  const found = new Set<number>();
  while (found.size < listeners.length) found.add(await freePort());
  const ports = [...found];
  const options = [
    ...listeners.map((name, at) => `-${name}=${ports[at]}`),
    ...["ip", "ip.bind", "s3.ip.bind"].map((name) => `-${name}=127.0.0.1`),
    ...["filer", "s3"].map((name) => `-${name}.localSocket=${join(home, `${name}.sock`)}`),
    `-dir=${home}`,
    `-s3.config=${join(home, "s3.json")}`,
    "-s3.port.iceberg=0",
    "-master.telemetry=false",
    "-master.electionTimeout=1s",
    "-master.volumeSizeLimitMB=64",
    "-volume.max=100",
    "-volume.minFreeSpace=0",
  ];
  const env = { PATH: process.env.PATH, HOME: home };
  const server = watch(spawn("weed", [`-logdir=${home}`, "server", "-s3", ...options], { env, cwd: home }));
  const endpoint = `http://127.0.0.1:${ports[0]}`;
  const credentials = { accessKeyId: writer.accessKey, secretAccessKey: writer.secretKey };
  const client = new S3Client({
    endpoint,
    credentials,
    region: "us-east-1",
    forcePathStyle: true,
    defaultsMode: "standard",
  });
  afterAll(async () => {
    client.destroy();
    server.child.kill("SIGKILL");
    await server.done;
    rmSync(home, { recursive: true, force: true });
  });

  async function createBucket(Bucket: string, { versioned = false } = {}) {
    const patience = { timeout: 60_000, interval: 200 };
    await vi.waitFor(() => client.send(new CreateBucketCommand({ Bucket })), patience);
    // It answers before it has anywhere to write.
    await vi.waitFor(() => client.send(new PutObjectCommand({ Bucket, Key: "up", Body: randomBytes(4096) })), patience);
    await client.send(new DeleteObjectCommand({ Bucket, Key: "up" }));
    const VersioningConfiguration = { Status: "Enabled" } as const;
    if (versioned) await client.send(new PutBucketVersioningCommand({ Bucket, VersioningConfiguration }));
    return {
      settings: {
        REMIT_S3_ENDPOINT: endpoint,
        REMIT_S3_BUCKET: Bucket,
        REMIT_S3_ACCESS_KEY_ID: writer.accessKey,
        REMIT_S3_SECRET_ACCESS_KEY: writer.secretKey,
      },
      /** A key for each version and each delete marker. */
      async keys(Prefix = "") {
        const { Versions = [], DeleteMarkers = [] } = await client.send(
          new ListObjectVersionsCommand({ Bucket, Prefix }),
        );
        // SeaweedFS lists its folders too.
        return [...Versions, ...DeleteMarkers].flatMap(({ Key }) => (Key!.endsWith("/") ? [] : Key!)).sort();
      },
    };
  }
  return { endpoint, client, reader, createBucket };
}

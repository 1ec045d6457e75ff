import { resolve } from "node:path";
import type { OwnService } from "@remit/egress";
import { z } from "zod";
import { outsideService } from "../platform/addresses.ts";

export interface S3Settings {
  /** An origin. */
  endpoint: string;
  region: string;
  bucket: string;
  /** Empty, or ends with a slash. */
  prefix: string;
  pathStyle: boolean;
  keyId: string;
  /** The gateway has neither, since it stores nothing. */
  secret: string | undefined;
  secretFile: string | undefined;
}

function isOrigin(text: string): boolean {
  const url = URL.parse(text);
  return url !== null && /^https?:$/.test(url.protocol) && url.href === `${url.origin}/`;
}

export const S3Environment = z.object({
  REMIT_S3_BUCKET: z
    .string()
    .regex(/^[a-z0-9][a-z0-9._-]{1,61}[a-z0-9]$/, { error: "must be a bucket's name, such as acme-remit" })
    .optional(),
  REMIT_S3_ENDPOINT: z
    .string()
    .refine(isOrigin, { error: "must be an http:// or https:// address with no password and no path" })
    .optional(),
  REMIT_S3_REGION: z
    .string()
    .regex(/^[a-z0-9-]+$/i, { error: "must be a name such as eu-west-1" })
    .optional(),
  REMIT_S3_PREFIX: z
    .string()
    .regex(/^\w[\w.-]*(\/\w[\w.-]*)*\/?$/, { error: "must be a path such as remit/production" })
    .optional(),
  REMIT_S3_ADDRESSING: z.enum(["path", "host"], { error: "must be path or host" }).optional(),
  REMIT_S3_ACCESS_KEY_ID: z.string().trim().optional(),
  REMIT_S3_SECRET_ACCESS_KEY: z.string().trim().optional(),
  REMIT_S3_SECRET_ACCESS_KEY_FILE: z.string().optional(),
});

export function s3SettingsOf(env: z.infer<typeof S3Environment>): S3Settings | undefined {
  const { REMIT_S3_BUCKET: bucket, REMIT_S3_ENDPOINT: endpoint, REMIT_S3_ACCESS_KEY_ID: keyId } = env;
  if (!bucket) {
    // Or else the files would go to the disk in silence.
    const stray = S3Environment.keyof().options.find((name) => env[name]);
    if (stray) throw new Error(`${stray} is set, but REMIT_S3_BUCKET is not.`);
    return undefined;
  }
  if (!keyId) throw new Error("REMIT_S3_BUCKET is set, but REMIT_S3_ACCESS_KEY_ID is not.");
  if (!endpoint && !env.REMIT_S3_REGION) {
    throw new Error("REMIT_S3_BUCKET needs REMIT_S3_REGION for Amazon S3, or REMIT_S3_ENDPOINT for another store.");
  }
  const region = env.REMIT_S3_REGION ?? "us-east-1";
  return {
    endpoint: new URL(endpoint ?? `https://s3.${region}.amazonaws.com`).origin,
    region,
    bucket,
    prefix: env.REMIT_S3_PREFIX?.replace(/\/?$/, "/") ?? "",
    pathStyle: (env.REMIT_S3_ADDRESSING ?? (endpoint ? "path" : "host")) === "path",
    keyId,
    secret: env.REMIT_S3_SECRET_ACCESS_KEY,
    secretFile: env.REMIT_S3_SECRET_ACCESS_KEY_FILE && resolve(env.REMIT_S3_SECRET_ACCESS_KEY_FILE),
  };
}

export function storeServices({ endpoint, bucket }: S3Settings): OwnService[] {
  const service = outsideService(endpoint);
  return [service, { ...service, host: `${bucket}.${service.host}`, shared: true }];
}

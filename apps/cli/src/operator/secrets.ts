import { hash } from "node:crypto";
import { note } from "../../bootstrap/progress.js";
import { SECRET_SETTINGS } from "../../bootstrap/run.js";
import type { Environment } from "../local/data-folder.ts";

const digestOf = (keys: string): string => hash("sha256", keys.replace(/\s/g, "").toLowerCase());

/** What may be written into the data folder. Keeping the root key out of it is the point of these settings. */
export function withoutSecrets(environment: Environment): Environment {
  const { REMIT_ROOT_KEY: keys } = environment;
  return {
    ...Object.fromEntries(Object.entries(environment).filter(([name]) => !SECRET_SETTINGS.includes(name))),
    ...(keys && { REMIT_ROOT_KEY_DIGEST: digestOf(keys) }),
  };
}

/** The running servers' settings, with the secrets of this shell. */
export function withOwnSecrets(running: Environment): Environment {
  const { REMIT_ROOT_KEY: keys, REMIT_VAULT_TOKEN: token, REMIT_S3_SECRET_ACCESS_KEY: s3Secret } = process.env;
  // Or else a command could wrap a data key under a root key that the servers do not have.
  const isTheirs = keys && digestOf(keys) === running.REMIT_ROOT_KEY_DIGEST;
  if (keys && !isTheirs) note("REMIT_ROOT_KEY is not used, because the running Remit was not started with that value.");
  return {
    ...running,
    ...(isTheirs && { REMIT_ROOT_KEY: keys }),
    ...(token && running.REMIT_VAULT_ADDR && { REMIT_VAULT_TOKEN: token }),
    ...(s3Secret && running.REMIT_S3_BUCKET && { REMIT_S3_SECRET_ACCESS_KEY: s3Secret }),
  };
}

import { resolve } from "node:path";
import { z } from "zod";
import { KEY_TEXT } from "../secrets/key-files.ts";
import type { RootSources } from "../secrets/sources.ts";
import { isLoopback } from "./addresses.ts";

function isVaultAddress(text: string): boolean {
  const url = URL.parse(text);
  if (!url || url.username + url.password + url.search + url.hash !== "") return false;
  return url.protocol === "https:" || (url.protocol === "http:" && isLoopback(url));
}

/** No message here quotes its setting, since some are secrets. */
export const KeyEnvironment = z.object({
  REMIT_ROOT_KEY: z
    .string()
    .transform((list) => list.split(",").map((key) => key.trim()))
    .refine((keys) => keys.every((key) => KEY_TEXT.test(key)), {
      error:
        "must be 64 hexadecimal digits, as `openssl rand -hex 32` prints, or several such keys with commas between",
    })
    .default([]),
  REMIT_VAULT_ADDR: z
    .string()
    .refine(isVaultAddress, { error: "must be an https:// address with no password, or an http:// one on loopback" })
    .optional(),
  REMIT_VAULT_MOUNT: z
    .string()
    .regex(/^\/?\w[\w.-]*(\/\w[\w.-]*)*\/?$/, { error: "must be a path such as transit" })
    .default("transit"),
  REMIT_VAULT_KEY: z
    .string()
    .regex(/^\w[\w.-]*$/, { error: "must be a name such as remit" })
    .default("remit"),
  REMIT_VAULT_NAMESPACE: z
    .string()
    .regex(/^[!-~]+$/, { error: "must be a path such as admin/platform" })
    .optional(),
  REMIT_VAULT_TOKEN: z.string().trim().optional(),
  REMIT_VAULT_TOKEN_FILE: z.string().optional(),
  REMIT_VAULT_CA: z.string().optional(),
});

export function rootSourcesOf(env: z.infer<typeof KeyEnvironment>): RootSources {
  const { REMIT_ROOT_KEY: rootKeys, REMIT_VAULT_ADDR: address } = env;
  if (!address) {
    // Or else a mistyped name would leave a new install with its root key in a file.
    if (env.REMIT_VAULT_TOKEN ?? env.REMIT_VAULT_TOKEN_FILE)
      throw new Error("Vault has a token but no REMIT_VAULT_ADDR.");
    return { rootKeys, transit: undefined };
  }
  return {
    rootKeys,
    transit: {
      address: new URL(address).href.replace(/\/+$/, ""),
      mount: env.REMIT_VAULT_MOUNT.replace(/^\/|\/$/g, ""),
      key: env.REMIT_VAULT_KEY,
      namespace: env.REMIT_VAULT_NAMESPACE,
      token: env.REMIT_VAULT_TOKEN,
      tokenFile: env.REMIT_VAULT_TOKEN_FILE && resolve(env.REMIT_VAULT_TOKEN_FILE),
      caFile: env.REMIT_VAULT_CA && resolve(env.REMIT_VAULT_CA),
    },
  };
}

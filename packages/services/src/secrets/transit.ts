import { RemitError } from "@remit/contracts";
import { canonicalJson } from "@remit/core";
import { z } from "zod";
import { doesNotOpen } from "./cipher.ts";
import type { TransitSettings } from "./sources.ts";
import { createTransitClient, Rejection, tokenOf, vaultUnavailable } from "./transit-client.ts";

/** Wraps inside Vault, so that the root key never leaves it. `root` is `vault:MOUNT/NAME`, perhaps with its version. */
export interface Transit {
  wrap(root: string, context: object, dataKey: Buffer): Promise<{ rootKeyId: string; wrapped: Buffer }>;
  unwrap(root: string, context: object, wrapped: Buffer): Promise<Buffer>;
  /** Gives the key a new version. */
  rotate(root: string): Promise<void>;
  /** Throws unless there is a token. It asks Vault nothing. */
  requireToken(): void;
  close(): Promise<void>;
}

/** The name can come from a row, so it must not be able to lead the token to another of Vault's paths. */
const ROOT = /^vault:((?:\w[\w.-]*\/)+)(\w[\w.-]*)(?::v\d+)?$/;

const Encrypted = z.object({ ciphertext: z.string().regex(/^vault:v\d+:/) });
const Decrypted = z.object({ plaintext: z.base64() });

function pathOf(root: string, verb: "encrypt" | "decrypt" | "keys"): string {
  const [, mount, key] = ROOT.exec(root) ?? [];
  if (!key) throw doesNotOpen();
  return `${mount}${verb}/${key}`;
}

function explain(error: unknown): unknown {
  if (error instanceof z.ZodError) return vaultUnavailable("the answer is not Vault's", "check REMIT_VAULT_ADDR");
  if (!(error instanceof Rejection)) return error;
  if (/authentication failed|invalid ciphertext/.test(error.message)) return doesNotOpen();
  if (/too old/.test(error.message)) {
    return new RemitError(
      "internal",
      "This organisation's secrets need a version of the root key that Vault has retired. " +
        "The operator must lower the key's min_decryption_version.",
    );
  }
  return vaultUnavailable(
    /not found/.test(error.message) ? "Vault has no such key" : "Vault cannot use its key in this way",
    "check that REMIT_VAULT_KEY names a key of type aes256-gcm96 that is not derived",
  );
}

export function createTransit(settings: TransitSettings): Transit {
  const client = createTransitClient(settings);
  const ask = <Data>(reply: z.ZodType<Data>, ...request: Parameters<typeof client.post>): Promise<Data> =>
    client
      .post(...request)
      .then((data) => reply.parse(data))
      .catch((error: unknown) => Promise.reject(explain(error)));

  // The context goes inside the plaintext. Vault's own `associated_data` is ignored in silence before version 1.13.
  const labelOf = (context: object): Buffer => Buffer.from(canonicalJson(context));

  return {
    async wrap(root, context, dataKey) {
      const plaintext = Buffer.concat([labelOf(context), dataKey]).toString("base64");
      const { ciphertext } = await ask(Encrypted, pathOf(root, "encrypt"), { plaintext });
      return { rootKeyId: `${root}:${ciphertext.split(":")[1]}`, wrapped: Buffer.from(ciphertext) };
    },
    async unwrap(root, context, wrapped) {
      const { plaintext } = await ask(Decrypted, pathOf(root, "decrypt"), { ciphertext: wrapped.toString() });
      const [plain, label] = [Buffer.from(plaintext, "base64"), labelOf(context)];
      if (!plain.subarray(0, label.length).equals(label)) throw doesNotOpen();
      return plain.subarray(label.length);
    },
    async rotate(root) {
      await ask(z.unknown(), `${pathOf(root, "keys")}/rotate`, {}, "operator");
    },
    requireToken: () => void tokenOf(settings, "server"),
    close: () => client.close(),
  };
}

import { readFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { RemitError } from "@remit/contracts";
import { createEgress, type Egress, EgressError } from "@remit/egress";
import { z } from "zod";
import type { TransitSettings } from "./sources.ts";

/** A caller may be holding a database connection meanwhile. */
const PATIENCE_MS = 5000;

const Reply = z.object({ data: z.unknown().optional(), errors: z.array(z.string()).optional() });

/** Vault's reason for turning down a request that it understood. */
export class Rejection extends Error {}

/** Tenants may read these, so they hold neither Vault's address nor its words. */
export function vaultUnavailable(why: string, fix: string): RemitError {
  return new RemitError("unavailable", `Secrets cannot be used for now, because ${why}. The operator must ${fix}.`);
}

function readToken(file: string): string {
  try {
    return readFileSync(file, "utf8").trim();
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw vaultUnavailable(`the token for Vault cannot be read (${code})`, "check REMIT_VAULT_TOKEN_FILE");
  }
}

/** The servers' token is the file's, if there is one. An operator can give a stronger one for a single command. */
export function tokenOf({ token, tokenFile }: TransitSettings, role: "server" | "operator"): string {
  const found = tokenFile && !(token && role === "operator") ? readToken(tokenFile) : token;
  if (found && /^[!-~]+$/.test(found)) return found;
  throw vaultUnavailable(
    found ? "the token for Vault is not one word of plain text" : "there is no token for Vault",
    "put one in REMIT_VAULT_TOKEN, or in the file that REMIT_VAULT_TOKEN_FILE names",
  );
}

function failureOf(status: number, errors: string, path: string): Error {
  if (status === 400) return new Rejection(errors);
  if (status === 503 && /sealed/i.test(errors)) return vaultUnavailable("Vault is sealed", "unseal it");
  if (status === 403) {
    return vaultUnavailable("Vault refused Remit's token", `renew it, or let its policy update ${path}`);
  }
  if (status === 404) {
    return vaultUnavailable("Vault has no such transit engine", "check REMIT_VAULT_MOUNT and REMIT_VAULT_NAMESPACE");
  }
  return vaultUnavailable(`Vault answered ${status}`, "check its health, and REMIT_VAULT_ADDR");
}

export interface TransitClient {
  /** Gives the reply's `data`. */
  post(path: string, body: object, role?: "server" | "operator"): Promise<unknown>;
  close(): Promise<void>;
}

export function createTransitClient(settings: TransitSettings): TransitClient {
  const { address, namespace, caFile } = settings;
  // The operator chose the address, so it may be private. The boundary still keeps the token from following a redirect.
  const egress: Egress = createEgress({
    allow: "0.0.0.0/0,::/0",
    allowSetting: "REMIT_VAULT_ADDR",
    caFile,
    caSetting: "REMIT_VAULT_CA",
  });

  async function send(path: string, body: object, token: string): Promise<{ status: number; text: string }> {
    try {
      const reply = await egress.request({
        url: `${address}/v1/${path}`,
        method: "POST",
        headers: {
          "content-type": "application/json",
          "x-vault-request": "true",
          "x-vault-token": token,
          ...(namespace && { "x-vault-namespace": namespace }),
        },
        body: JSON.stringify(body),
        timeoutMs: PATIENCE_MS,
        maxBytes: 2 ** 20,
      });
      return { status: reply.status, text: await text(reply.body) };
    } catch (error) {
      if (!(error instanceof EgressError)) throw error;
      const cause = /\(([A-Z_]+)\)/.exec(error.message)?.[1] ?? error.code;
      throw vaultUnavailable(
        `Vault could not be reached (${cause})`,
        "check that it is running, and REMIT_VAULT_ADDR and REMIT_VAULT_CA",
      );
    }
  }

  return {
    async post(path, body, role = "server") {
      const reply = await send(path, body, tokenOf(settings, role));
      let parsed: z.infer<typeof Reply> = {};
      try {
        parsed = Reply.parse(JSON.parse(reply.text));
      } catch {
        // A load balancer's page, or no body. The status says enough.
      }
      if (reply.status < 300) return parsed.data;
      throw failureOf(reply.status, parsed.errors?.join(" ") ?? "", path);
    },
    close: () => egress.close(),
  };
}

import { execFile, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll } from "vitest";
import { freePort } from "../../../apps/cli/src/local/ports.ts";
import { watch } from "../../../apps/cli/test/support/command.ts";

/** A real Vault in dev mode, on loopback, with a certificate from an authority of its own. Call it at the top level. */
export async function startVault() {
  const [home, port, rootToken] = [mkdtempSync(join(tmpdir(), "remit-vault-")), await freePort(), randomUUID()];
  const [address, caFile] = [`https://127.0.0.1:${port}`, join(home, "vault-ca.pem")];
  const env = { PATH: process.env.PATH, HOME: home };
  const options = [
    `-dev-listen-address=127.0.0.1:${port}`,
    `-dev-root-token-id=${rootToken}`,
    `-dev-tls-cert-dir=${home}`,
  ];
  const server = watch(spawn("vault", ["server", "-dev-tls", "-dev-no-store-token", ...options], { env }));
  afterAll(async () => {
    await server.stop();
    rmSync(home, { recursive: true, force: true });
  });
  const unsealKey = await server.printed(/Unseal Key: (\S+)\s/);

  /** Runs Vault's own command as its root. */
  async function admin(...args: string[]) {
    const access = { VAULT_ADDR: address, VAULT_CACERT: caFile, VAULT_TOKEN: rootToken };
    return (await promisify(execFile)("vault", args, { env: { ...env, ...access } })).stdout.trim();
  }
  return { home, address, caFile, rootToken, unsealKey, admin };
}

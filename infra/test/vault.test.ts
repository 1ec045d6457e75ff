import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { keyStatus, retireRootKeys, rewrapDataKeys, rotateDataKeys, rotateRootKey } from "@remit/services/keys";
import { expect, test } from "vitest";
import { liveRun } from "../../apps/gateway/test/support/live-run.ts";
import { anotherProcess, secretOf, whileInUse } from "../../apps/web/test/support/keys.ts";
import { newKey, problemOf, resources, startStack } from "../../apps/web/test/support/stack.ts";
import { startVault } from "./support/vault.ts";

const vault = await startVault();

// As the manual says to set it up, with the policy that it gives.
const manual = readFileSync(join(import.meta.dirname, "../../docs/keys.md"), "utf8");
writeFileSync(join(vault.home, "remit.hcl"), /```hcl\n([^`]*)```/.exec(manual)![1]!);
await vault.admin("secrets", "enable", "transit");
await vault.admin("write", "-f", "transit/keys/remit");
await vault.admin("policy", "write", "remit", join(vault.home, "remit.hcl"));

const tokenFile = join(vault.home, "token");
async function newToken() {
  const token = await vault.admin("token", "create", "-policy=remit", "-field=token");
  writeFileSync(tokenFile, `${token}\n`);
  return token;
}
const firstToken = await newToken();

const settings = { REMIT_VAULT_ADDR: vault.address, REMIT_VAULT_CA: vault.caFile, REMIT_VAULT_TOKEN_FILE: tokenFile };
const stack = await startStack({ ...settings, REMIT_KEY_CACHE_SECONDS: "0" });
const withFile = await startStack();
const gateway = await stack.start("gateway");

const rootFiles = ({ env }: typeof stack) =>
  readdirSync(join(env.REMIT_DATA_DIR!, "keys")).filter((name) => name.startsWith("root"));
const hello = () => liveRun(stack, () => ({ text: "Hello." }));

test("a new install keeps its root key in Vault alone, and a run reaches its model", async () => {
  const { org, ask } = await hello();
  expect([(await ask()).status, rootFiles(stack)]).toEqual([200, []]);
  const [row] = await stack.admin`select root_key_id, wrapped from data_keys where org_id = ${org.tenant.orgId}`;
  expect([row!.root_key_id, String(row!.wrapped)]).toEqual([
    "vault:transit/remit:v1",
    expect.stringMatching(/^vault:v1:/),
  ]);
  const untrusting = await anotherProcess(stack, { REMIT_VAULT_CA: "" });
  await expect(secretOf(untrusting, org)).rejects.toThrow("REMIT_VAULT_CA");
});

test("the key is rotated while runs go on, by the operator's token only, and then its old version can be retired", async () => {
  await expect(rotateRootKey(stack.platform, {})).rejects.toThrow("transit/keys/remit/rotate");
  const operator = await anotherProcess(stack, { REMIT_VAULT_TOKEN: vault.rootToken });
  const { org, key, result } = await whileInUse(stack, async () => {
    await rotateDataKeys(operator, {});
    return rotateRootKey(operator, {});
  });
  expect(result.root).toBe("vault:transit/remit:v2");
  await vault.admin("write", "transit/keys/remit/config", "min_decryption_version=2");
  expect(await secretOf(stack.platform, org)).toBe(key);

  await vault.admin("write", "-f", "transit/keys/remit/rotate");
  await rewrapDataKeys(stack.platform, {});
  expect((await keyStatus(stack.platform)).roots.map(({ id }) => id)).toEqual(["vault:transit/remit:v3"]);
});

test("a sealed Vault or a revoked token stops every use of a secret, and all goes on once that is mended", async () => {
  const { org, ask, model } = await hello();
  await vault.admin("operator", "seal");
  expect([(await ask()).text, (await problemOf(org.queue())).detail]).toEqual(
    Array(2).fill(expect.stringContaining("Vault is sealed")),
  );
  await vault.admin("operator", "unseal", vault.unsealKey);
  await vault.admin("token", "revoke", firstToken);
  expect((await ask()).text).toContain("Vault refused Remit's token");
  expect(model.requests).toEqual([]);
  await newToken();
  expect((await ask()).status).toBe(200);
  expect(gateway.log()).not.toContain(firstToken);
});

test("a data key that Vault wrapped for one organisation opens for no other", async () => {
  const [ours, theirs] = [await stack.createOrg(), await stack.createOrg()];
  await stack.admin`update data_keys set wrapped = (select wrapped from data_keys where org_id = ${ours.tenant.orgId})
    where org_id = ${theirs.tenant.orgId}`;
  await ours.apply(resources()[0]);
  expect((await problemOf(theirs.apply(resources()[0]))).detail).toContain("does not open");
});

test("an install moves from a file into Vault, and back", async () => {
  const [org, key] = [await withFile.createOrg(), newKey()];
  await org.apply(resources({ key })[0]);
  const operator = await anotherProcess(withFile, settings);
  await rotateRootKey(operator, { to: "vault" });
  await retireRootKeys(operator);
  expect([rootFiles(withFile), await secretOf(await anotherProcess(withFile, settings), org)]).toEqual([[], key]);
  await expect(secretOf(await anotherProcess(withFile), org)).rejects.toThrow("REMIT_VAULT_ADDR is not set");
  await rotateRootKey(operator, { to: "file" });
  expect(await secretOf(await anotherProcess(withFile), org)).toBe(key);
});

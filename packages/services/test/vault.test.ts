import { mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Tenant } from "@remit/db";
import { afterAll, expect, test } from "vitest";
import { createTestDatabase } from "../../db/test/support.ts";
import { ensureKeys, readKeys } from "../src/secrets/keys.ts";
import type { Binding } from "../src/secrets/binding.ts";
import { openRoots } from "../src/secrets/roots.ts";
import { createVault } from "../src/secrets/vault.ts";

const { database, createTenant } = await createTestDatabase();
const base = mkdtempSync(join(tmpdir(), "remit-keys-"));
afterAll(() => rmSync(base, { recursive: true }));

function newKeys(dir: string) {
  ensureKeys(dir);
  return readKeys(dir);
}

function vaultIn(name: string) {
  const dataDir = join(base, name);
  ensureKeys(dataDir);
  return createVault(openRoots({ dataDir, rootKeys: [], transit: undefined }), 300);
}

const vault = vaultIn("ours");
const [ours, theirs] = [await createTenant(), await createTenant()];
for (const tenant of [ours, theirs]) await database.withTenant(tenant, (db) => vault.createKey(db));
const binding: Binding = { purpose: "connection", row: "one", destination: "https://example.com" };
const sealed = await database.withTenant(ours, (db) => vault.seal(db, binding, "plain text"));
const open = (tenant: Tenant, changes: Partial<Binding> = {}, bytes = sealed, by = vault) =>
  database.withTenant(tenant, (db) => by.open(db, { ...binding, ...changes }, bytes));

test("a sealed value opens in its own place, in another process too, and nowhere else", async () => {
  expect(sealed.includes("plain text")).toBe(false);
  expect(await open(ours, {}, sealed, vaultIn("ours"))).toBe("plain text");
  await expect(open(theirs)).rejects.toThrow("does not open");
  for (const changes of [{ purpose: "task" }, { row: "two" }, { destination: "https://other.example.com" }] as const) {
    await expect(open(ours, changes)).rejects.toThrow("does not open");
  }
});

test("a sealed value with any byte changed does not open", async () => {
  for (const at of sealed.keys()) {
    const changed = Buffer.from(sealed.map((byte, index) => (index === at ? byte ^ 1 : byte)));
    await expect(open(ours, {}, changed)).rejects.toMatchObject({ name: "RemitError" });
  }
});

test("the database alone opens nothing, and another root key is named as the cause", async () => {
  await expect(open(ours, {}, sealed, vaultIn("another"))).rejects.toThrow("Restore root.key");
});

test("a digest is stable, and differs between organisations", async () => {
  const digests = await Promise.all(
    [ours, ours, theirs].map((tenant) => database.withTenant(tenant, (db) => vault.digest(db, "same"))),
  );
  expect(digests.map((digest) => digest === digests[0])).toEqual([true, true, false]);
});

test("keys are private, and never replaced, even when damaged", () => {
  const dir = join(base, "kept");
  expect(newKeys(dir)).toEqual(newKeys(dir));
  expect(statSync(join(dir, "keys/root.key")).mode & 0o777).toBe(0o600);
  writeFileSync(join(dir, "keys/root.key"), "");
  expect(() => newKeys(dir)).toThrow("is damaged");
});

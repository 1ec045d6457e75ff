import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { RemitError } from "@remit/contracts";
import type { Platform } from "@remit/services";
import { keyStatus, retireRootKeys, rotateDataKeys, rotateRootKey } from "@remit/services/keys";
import { createInstall } from "@remit/testkit/stack";
import { expect, onTestFinished, test } from "vitest";
import { lockDataFolder } from "../../cli/src/local/data-folder.ts";
import { withoutSecrets } from "../../cli/src/operator/secrets.ts";
import { commandsWith } from "../../cli/test/support/served.ts";
import { anotherProcess, secretOf, whileInUse } from "./support/keys.ts";
import { providerFor, trailOf } from "./support/people.ts";
import { newKey, resources, startStack } from "./support/stack.ts";

const hex = () => randomBytes(32).toString("hex");
const given = hex();
// The gateway unwraps a data key for each use, as one that had just started would.
const stack = await startStack({ REMIT_KEY_CACHE_SECONDS: "0" });
const gateway = await stack.start("gateway", { REMIT_ROOT_KEY: given });
const { platform } = stack;
const { dataDir, authDatabaseUrl } = platform.settings;

const rootFiles = (folder = dataDir) => readdirSync(join(folder, "keys")).filter((name) => name.startsWith("root"));

async function orgWithKey() {
  const [org, key] = [await stack.createOrg(), newKey()];
  await org.apply(resources({ key })[0]);
  return { org, key };
}

/** A process whose root key stops working after this many wraps. */
function failingAfter(wraps: number): Platform {
  const wrap: Platform["roots"]["wrap"] = (...all) =>
    wraps-- > 0 ? platform.roots.wrap(...all) : Promise.reject(new RemitError("unavailable", "Cut short."));
  return { ...platform, roots: { ...platform.roots, wrap } };
}

test("the root key is rotated while runs go on, and the old one is then needed for nothing", async () => {
  const { org, key, result } = await whileInUse(stack, () => rotateRootKey(platform, { reason: "yearly" }));
  expect(result).toMatchObject({ source: "file", resumed: false, organisations: [{ slug: org.slug, resealed: 1 }] });
  expect(await retireRootKeys(platform)).toEqual({ destroyed: ["root.key"], kept: [] });
  const later = await anotherProcess(stack);
  expect([rootFiles(), await secretOf(later, org), later.installId]).toEqual([["root-2.key"], key, platform.installId]);
  expect((await trailOf(org, "keys.rotated"))[0]!.payload).toMatchObject({ what: "root", reason: "yearly" });
  expect((await stack.clientFor(org.slug, org.session).call("listConnections", {})).items).toHaveLength(1);
});

test("a rotation of the root key that is cut short loses nothing, keeps the old key, and is finished by the next", async () => {
  const all = [await orgWithKey(), await orgWithKey()];
  // Two wraps try the keys, and the third moves one organisation.
  await expect(rotateRootKey(failingAfter(3), {})).rejects.toThrow("Cut short");
  const { unfinished, roots } = await keyStatus(platform);
  expect([unfinished, roots.map(({ data_keys }) => data_keys)]).toEqual([["root"], [1, 2]]);
  expect(await retireRootKeys(platform)).toEqual({ destroyed: [], kept: ["root-2.key"] });
  all.push(await orgWithKey());
  for (const { org, key } of all) expect(await secretOf(platform, org)).toBe(key);

  expect(await rotateRootKey(platform, {})).toMatchObject({ resumed: true, root: roots[0]!.id });
  expect([(await retireRootKeys(platform)).destroyed, rootFiles()]).toEqual([["root-2.key"], ["root-3.key"]]);
  for (const { org, key } of all) expect(await secretOf(platform, org)).toBe(key);
});

test("data keys are rotated while runs go on, once each though it is cut short, and credentials move to the new one", async () => {
  const { org, key, id } = await whileInUse(stack, async (run) => {
    await run.org.call("saveSsoDraft", (await providerFor(run.org)).settings);
    await expect(rotateDataKeys(failingAfter(3), {})).rejects.toThrow("Cut short");
    const { resumed, organisations } = await rotateDataKeys(platform, {});
    expect([resumed, new Set(organisations.map((one) => "version" in one && one.version))]).toEqual([
      true,
      new Set([2]),
    ]);
  });
  const versions = await stack.admin`select get_byte(sealed, 4) as v from connections
    union select get_byte(sealed_secret, 4) from sso_providers`;
  expect([[...versions], await secretOf(platform, org)]).toEqual([[{ v: 2 }], key]);
  // Its task was sealed under the first.
  expect((await org.call("rerun", { run_id: id })).task).toBe("Fix it.");
});

test("a wrapped data key opens for no other organisation, and a damaged one holds no other back", async () => {
  const [ours, theirs] = [await orgWithKey(), await orgWithKey()];
  const [orgId, theirId] = [ours.org.tenant.orgId, theirs.org.tenant.orgId];
  const [{ wrapped }] = (await stack.admin`select wrapped from data_keys where org_id = ${theirId}`) as [any];
  await stack.admin`update data_keys set wrapped = (select wrapped from data_keys where org_id = ${orgId}) where org_id = ${theirId}`;
  await expect(platform.database.withTenant(theirs.org.tenant, (db) => platform.vault.digest(db, ""))).rejects.toThrow(
    "does not open",
  );
  const { organisations } = await rotateRootKey(platform, {});
  expect(organisations.filter((one) => "problem" in one).map(({ slug }) => slug)).toEqual([theirs.org.slug]);
  await stack.admin`update data_keys set wrapped = ${wrapped} where org_id = ${theirId}`;
  expect(await secretOf(platform, theirs.org)).toBe(theirs.key);
});

test("the operator moves the root key into the environment, and then the data folder opens nothing", async () => {
  const { org, key } = await orgWithKey();
  using lock = lockDataFolder(dataDir)!;
  lock.publish(withoutSecrets({ ...stack.env, REMIT_AUTH_DATABASE_URL: authDatabaseUrl!, REMIT_ROOT_KEY: given }));
  const [withKey, withAnother] = [given, hex()].map((REMIT_ROOT_KEY) =>
    commandsWith({ REMIT_DATA_DIR: dataDir, REMIT_ROOT_KEY }),
  );
  expect(await withAnother!.failure("admin keys rotate --to environment")).toContain("was not started with that value");
  expect(await withKey!.text("admin keys rotate --to environment")).toContain("(environment)");
  await withKey!.text("admin keys retire --yes");

  expect(rootFiles()).toEqual([]);
  await expect(secretOf(await anotherProcess(stack), org)).rejects.toThrow("give it in REMIT_ROOT_KEY");
  expect(await secretOf(await anotherProcess(stack, { REMIT_ROOT_KEY: `${hex()}, ${given.toUpperCase()}` }), org)).toBe(
    key,
  );
  await expect(stack.start("worker")).rejects.toThrow("give it in REMIT_ROOT_KEY");
  const files = readdirSync(dataDir, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  expect(
    files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), "latin1")).join() + gateway.log(),
  ).not.toContain(given);
});

test("a new install that is given a root key writes none, and a malformed one is refused without being quoted", async () => {
  const install = await createInstall({ REMIT_ROOT_KEY: given });
  onTestFinished(() => install.close());
  expect([rootFiles(install.env.REMIT_DATA_DIR), (await keyStatus(install.platform)).roots]).toMatchObject([
    [],
    [{ source: "environment" }],
  ]);
  const refusal = await anotherProcess(stack, { REMIT_ROOT_KEY: given.slice(1) }).catch(String);
  expect(refusal).toMatch(/REMIT_ROOT_KEY.*64 hexadecimal digits/);
  expect(refusal).not.toContain(given.slice(1));
});

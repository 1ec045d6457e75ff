import { hash, randomBytes } from "node:crypto";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { DeleteObjectCommand, PutObjectCommand } from "@aws-sdk/client-s3";
import { RemitError } from "@remit/contracts";
import { createEgress } from "@remit/egress";
import { deleteOrganisation, egressOptions, readSettings } from "@remit/services";
import { checkSettings } from "@remit/services/start";
import { type Script, startScriptedModel, steps } from "@remit/testkit";
import { describe, expect, onTestFinished, test } from "vitest";
import { freePort } from "../../apps/cli/src/local/ports.ts";
import { withoutSecrets } from "../../apps/cli/src/operator/secrets.ts";
import { folderWith, remit } from "../../apps/cli/test/support/command.ts";
import { newInstall, serverIn, up } from "../../apps/cli/test/support/install.ts";
import { erase, namesIn, orgWithAgent, uploaded } from "../../apps/web/test/support/forgetting.ts";
import { newKey, startStack } from "../../apps/web/test/support/stack.ts";
import { addedLines, bash, startRun } from "../../apps/worker/test/support/runs.ts";
import { createLog } from "../../packages/services/src/platform/log.ts";
import { secretsIn } from "../../packages/services/src/platform/settings.ts";
import { startSeaweed } from "./support/seaweed.ts";

const store = await startSeaweed();
const bucket = await store.createBucket("plain");
const versioned = await store.createBucket("versioned", { versioned: true });
const secret = bucket.settings.REMIT_S3_SECRET_ACCESS_KEY;

const stack = await startStack({ ...bucket.settings, REMIT_S3_PREFIX: "remit/test" });
const keeping = await startStack({ ...versioned.settings, REMIT_S3_PREFIX: "remit/test" });
await Promise.all([stack.start("gateway", { REMIT_S3_SECRET_ACCESS_KEY: "" }), stack.start("worker")]);

const folderOf = ({ tenant }: { tenant: { orgId: string } }) => `remit/test/${tenant.orgId}/`;

test("a run's upload, its diff and its follow-up pass through the bucket, and erasure removes them", async () => {
  const first = steps([bash("cat README.md > copy.txt; env")]);
  const second = steps([bash("sed s/hello/again/ copy.txt > later.txt")]);
  const script: Script = (turn) => (turn.task.includes("Second.") ? second : first)(turn);
  const { org, id, model } = await startRun(stack, script);
  const run = await org.finished(id);
  const next = await org.finished((await org.call("continueRun", { run_id: id, message: "Second." })).id);
  expect([run.status, next.status]).toEqual(["completed", "completed"]);
  expect(addedLines(await org.text("getRunDiff", next.id))).toEqual(["hello", "again"]);

  const [upload] =
    await stack.admin`select encode(sha256, 'hex') as sha256 from uploads where org_id = ${org.tenant.orgId}`;
  const digests = [upload!, ...run.artifacts, ...next.artifacts].map(({ sha256 }) => folderOf(org) + sha256);
  expect(await bucket.keys(folderOf(org))).toEqual([...new Set(digests)].sort());
  expect(namesIn(stack, org, "blobs")).toEqual([]);

  const seen = JSON.stringify(model.requests) + stack.servers.map((server) => server.log()).join();
  expect([seen.includes("PWD=/workspace"), seen.includes(secret)]).toEqual([true, false]);
  const files = readdirSync(stack.platform.settings.dataDir, { recursive: true, withFileTypes: true });
  const holds = files.filter(
    (file) => file.isFile() && readFileSync(join(file.parentPath, file.name)).includes(secret),
  );
  expect(holds).toEqual([]);

  await erase(org, next.id);
  expect(await org.text("getRunDiff", id)).toContain("+hello");
  await erase(org, id);
  expect(await bucket.keys(folderOf(org))).toEqual([]);
});

test("a file of several parts comes back whole, and one over its limit is stored nowhere", async () => {
  const [org, { blobs }] = [await stack.createOrg(), stack.platform];
  const bytes = randomBytes(11 * 2 ** 20);
  const limit = { bytes: 100, refusal: new RemitError("too_large", "Too large.") };
  await expect(blobs.put(org.tenant, [bytes], limit)).rejects.toBe(limit.refusal);
  expect([await bucket.keys(folderOf(org)), namesIn(stack, org, "blobs")]).toEqual([[], []]);

  const { sha256 } = await blobs.put(org.tenant, [bytes]);
  expect(hash("sha256", await buffer(await blobs.read(org.tenant, sha256)))).toBe(hash("sha256", bytes));
  const { tenant: other } = await stack.createOrg();
  expect([await blobs.has(org.tenant, sha256), await blobs.has(other, sha256)]).toEqual([true, false]);
  await expect(blobs.read(other, sha256)).rejects.toMatchObject({ code: "not_found" });
});

test("a worker is given no copy of an object that was changed in the bucket", async () => {
  const [org, { blobs }] = [await stack.createOrg(), stack.platform];
  const { sha256 } = await blobs.put(org.tenant, [Buffer.from("recorded")]);
  {
    await using copy = await blobs.localCopy(org.tenant, sha256);
    expect(readFileSync(copy.path, "utf8")).toBe("recorded");
  }
  await store.client.send(new PutObjectCommand({ Bucket: "plain", Key: folderOf(org) + sha256, Body: "changed" }));
  await expect(blobs.localCopy(org.tenant, sha256)).rejects.toThrow("not the one that was recorded");
  expect(namesIn(stack, org, "blobs")).toEqual([]);
});

describe.each([
  { Bucket: "plain", install: stack, listing: bucket },
  { Bucket: "versioned", install: keeping, listing: versioned },
])("in a $Bucket bucket", ({ Bucket, install, listing }) => {
  const { blobs } = install.platform;

  test("removing a file leaves no version of it, nor a copy that a killed worker had", async () => {
    const org = await install.createOrg();
    const put = (text: string) => blobs.put(org.tenant, [Buffer.from(text)]);
    const [gone, , kept] = [await put("gone"), await put("gone"), await put("kept")];
    await blobs.localCopy(org.tenant, gone.sha256);
    await blobs.remove(org.tenant, [gone.sha256, hash("sha256", "never stored")]);
    expect(await listing.keys(folderOf(org))).toEqual([folderOf(org) + kept.sha256]);
    expect(namesIn(install, org, "blobs")).toEqual([]);
  });

  test("deleting an organisation removes all of its objects, and no other's", async () => {
    const [gone, kept] = [await orgWithAgent(install), await orgWithAgent(install)];
    for (const org of [gone, gone, gone, kept]) await uploaded(org);
    // As a removal that was cut short leaves it.
    await store.client.send(new DeleteObjectCommand({ Bucket, Key: (await listing.keys(folderOf(gone)))[0] }));
    await install.admin`update organisations set closed_at = now() where id = ${gone.tenant.orgId}`;
    await deleteOrganisation(install.platform, gone.slug);
    expect(await listing.keys(folderOf(gone))).toEqual([]);
    expect(await listing.keys(folderOf(kept))).toHaveLength(1);
  });
});

const closedPort = await freePort();
test.each(
  [
    [{ REMIT_S3_BUCKET: "absent" }, "it has no such bucket"],
    [{ REMIT_S3_ACCESS_KEY_ID: "unknown" }, "it does not know the access key"],
    [{ REMIT_S3_SECRET_ACCESS_KEY: newKey() }, "it refused the secret key"],
    [{ REMIT_S3_SECRET_ACCESS_KEY: "" }, "this process has no secret key"],
    [
      { REMIT_S3_ACCESS_KEY_ID: store.reader.accessKey, REMIT_S3_SECRET_ACCESS_KEY: store.reader.secretKey },
      "it denied access",
    ],
    [{ REMIT_S3_ENDPOINT: `http://127.0.0.1:${closedPort}` }, "it was not reached (ECONNREFUSED)"],
  ].map(([change, cause]) => ({ change: change as object, cause: cause as string })),
)("start-up stops when $cause", async ({ change, cause }) => {
  await expect(checkSettings(readSettings({ ...stack.env, ...change }))).rejects.toThrow(cause);
});

test("a worker with a wrong bucket says so in one line, and a right one's check leaves nothing", async () => {
  await expect(stack.start("worker", { REMIT_S3_BUCKET: "absent" })).rejects.toThrow(
    /start: The worker stopped: The object store at \S+ cannot be used: .* correct REMIT_S3_BUCKET\.\n$/,
  );
  const file = join(folderWith(), "secret");
  writeFileSync(file, `${secret}\n`);
  await checkSettings(
    readSettings({ ...keeping.env, REMIT_S3_SECRET_ACCESS_KEY: "", REMIT_S3_SECRET_ACCESS_KEY_FILE: file }),
  );
  expect(await versioned.keys("remit/test/probe")).toEqual([]);
});

test("the secret key is kept out of the log and of what the launcher writes down", () => {
  let written = "";
  createLog("test", "info", { write: (line) => (written += line) }, secretsIn(stack.platform.settings)).info(
    `a ${secret} b`,
  );
  written += JSON.stringify(withoutSecrets(stack.env));
  expect([written.includes("REMIT_S3_BUCKET"), written.includes(secret)]).toEqual([true, false]);
});

test("no tenant's address reaches the store, though its range is open", async () => {
  const egress = createEgress(egressOptions(stack.platform.settings));
  const other = await startScriptedModel({ key: newKey(), script: () => ({}) });
  onTestFinished(() => egress.close().then(() => other.close()));
  expect((await egress.request({ url: other.url, method: "GET" })).status).toBeGreaterThan(0);
  await expect(egress.request({ url: store.endpoint, method: "GET" })).rejects.toMatchObject({ code: "refused" });
});

test("under `remit up` an upload lands in the bucket, and the secret reaches neither the gateway nor the data folder", async () => {
  const install = await newInstall();
  const { url, child } = await up({ ...install, ...bucket.settings, REMIT_S3_PREFIX: "launched" });
  const bootstrap = ["admin", "bootstrap", "--org", "acme", "--email", "owner@example.com", "--json"];
  const { token } = JSON.parse((await remit(bootstrap, { env: install })).stdout);
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/octet-stream" };
  await fetch(`${url}/api/v1/orgs/acme/uploads`, { method: "POST", headers, body: "bytes" });
  expect(await bucket.keys("launched/")).toEqual([expect.stringContaining(hash("sha256", "bytes"))]);

  const places = ["worker", "gateway"].map((name) => `/proc/${serverIn(child.pid!, name)}/environ`);
  places.push(join(install.REMIT_DATA_DIR, "running.json"));
  expect(places.map((file) => readFileSync(file).includes(secret))).toEqual([true, false, false]);
});

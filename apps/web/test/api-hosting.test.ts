import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import {
  deleteOrganisation,
  finishRun,
  listOrganisations,
  openPlatform,
  readSettings,
  redactorFor,
  reopenOrganisation,
  setLimits,
  storeArtifacts,
} from "@remit/services";
import { sql } from "drizzle-orm";
import { expect, onTestFinished, test } from "vitest";
import { startRedis } from "../../cli/src/local/redis.ts";
import { launch } from "../../gateway/test/support/live-run.ts";
import { createApi } from "../src/api/app.ts";
import { digest } from "./support/digest.ts";
import { eventually, type Org, problemOf, resources, startStack } from "./support/stack.ts";

const stack = await startStack();
const { platform } = stack;
const KIB = 1024;

async function orgWithAgent() {
  const org = await stack.createOrg();
  await org.apply(...resources());
  return org;
}

const folder = (name: string, org: Org) => join(platform.settings.dataDir, name, org.tenant.orgId);
const upload = (org: Org, bytes: Buffer<ArrayBuffer>, idempotencyKey?: string) =>
  org.call("createUpload", { body: new Blob([bytes]).stream() }, { idempotencyKey });
const close = (org: Org) => stack.clientFor(org.slug, org.session).call("closeOrganisation", { confirm: org.slug });
const codeOf = async (call: Promise<unknown>) => (await problemOf(call)).code;

async function finish({ lease }: Awaited<ReturnType<typeof launch>>, diff = "diff") {
  const redactor = await redactorFor(lease, undefined);
  await storeArtifacts(lease, redactor, { diff: Buffer.from(diff), diffProblem: null, log: "log" });
  await finishRun(lease, redactor, { code: "completed", message: "Done." });
}

async function replica(redisUrl: string) {
  const other = await openPlatform({ ...platform.settings, redisUrl }, "cli");
  onTestFinished(() => other.close());
  const api = createApi(other);
  const ask = async (org: Org) => api.request(`/api/v1/orgs/${org.slug}/viewer`, { headers: org.headers });
  return { ...other, ask };
}

test("an organisation's own limits replace the install's, one at a time, and each change is in its trail", async () => {
  const org = await stack.createOrg();
  const { slug } = org;
  await setLimits(platform, { slug, concurrent_runs: 3, requests_per_minute: null, reason: "A trial." });
  await setLimits(platform, { slug, storage_mb: 5, concurrent_runs: "default" });
  const limits = { concurrent_runs: null, requests_per_minute: null, storage_mb: 5 };
  expect((await org.call("getLimits", {})).limits).toEqual(limits);
  expect((await org.call("searchTrail", { type: "org.limits_changed" })).items).toMatchObject([
    { actor: "The operator", event: { payload: limits } },
    { reason: "A trial." },
  ]);
  await expect(setLimits(platform, { slug, storage_mb: 0 })).rejects.toThrow("storage_mb");
  expect(() => readSettings({ ...stack.env, REMIT_ORG_STORAGE_MB: "1GB" })).toThrow(
    /REMIT_ORG_STORAGE_MB must be.*none/,
  );
  expect(
    readSettings({ ...stack.env, REMIT_ORG_REQUESTS_PER_MINUTE: "none" }).orgLimits.requests_per_minute,
  ).toBeNull();
});

test("replicas share an organisation's request rate, and each holds it alone when Redis is lost", async () => {
  const dir = mkdtempSync(join(tmpdir(), "remit-redis-"));
  const redis = await startRedis({ dir });
  onTestFinished(() => redis.stop().then(() => rmSync(dir, { recursive: true })));
  const [one, two] = [await replica(redis.url), await replica(redis.url)];
  const [busy, quiet] = [await stack.createOrg(), await stack.createOrg()];
  for (const { slug } of [busy, quiet]) await setLimits(platform, { slug, requests_per_minute: 4 });
  await eventually(async () => {
    const name = randomBytes(8).toString("hex");
    await one.signals.tally(name, 60_000);
    expect((await two.signals.tally(name, 60_000)).count).toBe(2);
  });

  const replies = [];
  for (const server of [one, two, one, two, one, two]) replies.push(await server.ask(busy));
  expect(replies.map(({ status }) => status)).toEqual([200, 200, 200, 200, 429, 429]);
  expect(Number(replies[5]!.headers.get("retry-after"))).toBeGreaterThan(0);
  expect((await one.ask(quiet)).status).toBe(200);

  await redis.stop();
  const alone = [];
  for (let asked = 0; asked < 5; asked++) alone.push((await two.ask(quiet)).status);
  expect(alone).toEqual([200, 200, 200, 200, 429]);
});

test("a count starts again when its window has ended", async () => {
  await platform.signals.tally("brief", 50);
  await eventually(async () => expect((await platform.signals.tally("brief", 50)).count).toBe(1));
});

test("an upload past the storage limit is refused as it arrives, and leaves no file", async () => {
  const org = await stack.createOrg();
  await setLimits(platform, { slug: org.slug, storage_mb: 1 });
  const bytes = randomBytes(300 * KIB);
  const { sha256 } = await upload(org, bytes);
  await upload(org, bytes);
  expect((await org.call("getLimits", {})).storage_bytes).toBe(300 * KIB);

  let sent = 0;
  const body = new ReadableStream({ pull: (to) => (sent++ < 200 ? to.enqueue(randomBytes(64 * KIB)) : to.close()) });
  expect(await codeOf(org.call("createUpload", { body }))).toBe("quota_exceeded");
  expect(sent).toBeLessThan(100);
  expect(readdirSync(folder("blobs", org))).toEqual([sha256]);
});

test("neither uploads that arrive together nor a reused key get past the storage limit", async () => {
  const org = await stack.createOrg();
  await setLimits(platform, { slug: org.slug, storage_mb: 1 });
  const results = await Promise.allSettled([1, 2, 3].map(() => upload(org, randomBytes(600 * KIB))));
  expect(results.filter(({ status }) => status === "fulfilled")).toHaveLength(1);
  const kept = randomBytes(KIB);
  await upload(org, kept, "once");
  expect(await codeOf(upload(org, randomBytes(KIB), "once"))).toBe("idempotency_mismatch");
  expect(await codeOf(upload(org, kept, "x".repeat(300)))).toBe("invalid_input");
  expect(readdirSync(folder("blobs", org))).toHaveLength(2);
});

test("a run's diff is kept though it fills the storage, and then no run starts", async () => {
  const org = await orgWithAgent();
  await setLimits(platform, { slug: org.slug, storage_mb: 1 });
  const run = await launch(stack, org);
  const head = "diff --git a/a b/a\nnew file mode 100644\n--- /dev/null\n+++ b/a\n@@ -0,0 +1,200000 @@\n";
  await finish(run, head + "+ line\n".repeat(200_000));
  expect(await org.text("getRunDiff", run.id)).toHaveLength(head.length + 1_400_000);
  expect(await codeOf(org.queue())).toBe("quota_exceeded");
  await setLimits(platform, { slug: org.slug, storage_mb: 2 });
  expect((await org.queue()).status).toBe("queued");
});

test("only a signed-in owner closes an organisation, after which owners can only read, until it is reopened", async () => {
  const org = await orgWithAgent();
  const admin = await org.member({ role: "admin", team_id: null });
  const [live, queued] = [await launch(stack, org), await org.queue()];
  const confirm = { confirm: org.slug };
  expect(await codeOf(admin.call("closeOrganisation", confirm))).toBe("forbidden");
  expect(await codeOf(org.call("closeOrganisation", confirm))).toBe("forbidden");
  const owner = stack.clientFor(org.slug, org.session);
  expect(await codeOf(owner.call("closeOrganisation", { confirm: "other" }))).toBe("invalid_input");

  expect((await close(org)).closed_at).not.toBeNull();
  await finish(live);
  for (const { id } of [live, queued]) expect((await org.run(id)).status).toBe("cancelled");
  expect((await admin.call("getViewer", {})).organisation.closed_at).not.toBeNull();
  expect(await codeOf(admin.call("listRuns", {}))).toBe("organisation_closed");
  expect(await codeOf(org.queue())).toBe("organisation_closed");
  expect(await new Response(await owner.call("exportTrailLines", {})).text()).toContain('"org.closed"');

  expect((await reopenOrganisation(platform, { slug: org.slug })).state).toBe("open");
  expect((await admin.call("listRuns", {})).items).toHaveLength(2);
});

/** From the catalog, so that a table added later is counted too. */
async function rowsOf({ tenant: { orgId } }: Org) {
  const columns = await stack.admin`
    select table_schema || '.' || table_name as "table", column_name as "column" from information_schema.columns
    where table_schema in ('public', 'auth')
      and (column_name in ('org_id', 'managed_by', 'bound_to') and data_type = 'uuid'
        or table_name = 'organisations' and column_name = 'id')`;
  const counts: Record<string, number> = {};
  for (const { table, column } of columns) {
    const { length } = await stack.admin`select from ${stack.admin(table)} where ${stack.admin(column)} = ${orgId}`;
    if (length > 0) counts[table] = length;
  }
  return counts;
}

async function usedOrg() {
  const org = await orgWithAgent();
  await upload(org, randomBytes(KIB), "key");
  await org.call("setCap", { monthly_usd: 10 });
  await org.call("saveRole", { name: "reader", permissions: ["runs:read"] });
  await org.call("addDomain", { domain: "example.com" });
  await org.call("createInvitation", { email: "invited@example.com", grants: [{ role: "reader" }] });
  const run = await launch(stack, org);
  await finish(run);
  await org.call("verifyRun", { run_id: run.id });
  await org.call("rerun", { run_id: run.id });
  await digest(stack, org);
  const id = `made-for-${org.slug}`;
  await stack.admin`insert into auth.user (id, name, email, managed_by) values (${id}, 'Member', ${`${id}@example.com`}, ${org.tenant.orgId})`;
  await stack.admin`insert into members (org_id, user_id, name, email, account) values (${org.tenant.orgId}, ${id}, 'Member', 'member@example.com', 'provider')`;
  mkdirSync(join(folder("sources", org), "repository"), { recursive: true });
  return org;
}

test("deleting leaves no row, key or file of the organisation, even after a crash, and touches no other", async () => {
  const [gone, kept] = [await usedOrg(), await usedOrg()];
  await Promise.all([close(gone), close(kept)]);
  const before = await rowsOf(kept);
  expect(Object.keys(await rowsOf(gone))).toEqual(
    expect.arrayContaining(["public.data_keys", "public.events", "public.search_entries", "auth.user"]),
  );

  const crashing = {
    ...platform,
    identity: { ...platform.identity, forgetOrganisation: () => Promise.reject(new Error("Crashed.")) },
  };
  await expect(deleteOrganisation(crashing, gone.slug)).rejects.toThrow("Crashed.");
  expect((await listOrganisations(platform)).find(({ slug }) => slug === gone.slug)?.state).toBe("deleting");
  await expect(reopenOrganisation(platform, { slug: gone.slug })).rejects.toThrow("partly deleted");
  await deleteOrganisation(platform, gone.slug);

  expect(await rowsOf(gone)).toEqual({});
  expect(await rowsOf(kept)).toEqual(before);
  for (const name of ["blobs", "sources"])
    expect([gone, kept].map((org) => existsSync(folder(name, org)))).toEqual([false, true]);
  const paths = readdirSync(platform.settings.dataDir, { recursive: true, encoding: "utf8" });
  expect(paths.filter((path) => path.includes(gone.tenant.orgId))).toEqual([]);
  expect(await codeOf(gone.call("getViewer", {}))).toBe("unauthenticated");
  await expect(deleteOrganisation(platform, gone.slug)).rejects.toThrow("There is no organisation");
});

test("the database itself refuses to erase an organisation that is open, or has a live run", async () => {
  const org = await orgWithAgent();
  const erase = () =>
    platform.database.withTenant(org.tenant, (db) => db.execute(sql`select erase_organisation(true)`));
  await expect(deleteOrganisation(platform, org.slug)).rejects.toThrow("must close it first");
  await expect(erase()).rejects.toThrow("is open");
  const run = await launch(stack, org);
  await close(org);
  await expect(deleteOrganisation(platform, org.slug)).rejects.toThrow("still stopping");
  await expect(erase()).rejects.toThrow("live run");
  await finish(run);
  await erase();
  expect(await rowsOf(org)).toEqual({});
});

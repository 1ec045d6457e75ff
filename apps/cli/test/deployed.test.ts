import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { startSample } from "@remit/testkit";
import { expect, onTestFinished, test } from "vitest";
import { ensureDashboard } from "../src/local/dashboard.ts";
import { folderWith, git, remit, startRemit } from "./support/command.ts";
import { type Deployment, newDeployment, query } from "./support/deployment.ts";
import { startForTest } from "./support/install.ts";
import { commandsWith } from "./support/served.ts";

const BOOTSTRAP = "admin bootstrap --org acme --email owner@example.com";
const READY = /"msg":"ready"/;
const SOON = { timeout: 120_000, interval: 500 };

const serve = (deployment: Deployment, name: "web" | "gateway" | "worker") =>
  startForTest(["serve", name, "--wait", "240"], deployment[name]);

/** In a process of its own, since one that is not refused becomes the server. */
async function refusalOf(name: string, env: Record<string, string>) {
  const server = startForTest(["serve", name], env);
  const started = server.printed(READY).then(server.stop, () => server.done);
  const { status, stdout, stderr } = await started;
  expect([status, stdout]).toEqual([1, ""]);
  expect(stderr).toMatch(/^.+\n$/);
  return stderr;
}

test("servers wait for migrations that start together, govern a run, drain, and come back from a backup", async () => {
  await ensureDashboard();
  const dir = folderWith();
  const sample = await startSample({ dir });
  onTestFinished(() => sample.close());
  const first = await newDeployment({ REMIT_EGRESS_ALLOW: `127.0.0.1/32:${sample.port}`, REMIT_DRAIN_SECONDS: "120" });
  const [web, gateway, worker] = [serve(first, "web"), serve(first, "gateway"), serve(first, "worker")];
  await gateway.printed(/waiting for remit migrate/);
  const migrations = await Promise.all([1, 2, 3].map(() => startRemit(["migrate"], { env: first.admin }).done));
  expect(migrations).toMatchObject([1, 2, 3].map(() => ({ status: 0, stderr: "" })));
  await Promise.all([web, gateway, worker].map(({ printed }) => printed(READY)));
  expect(readdirSync(first.web.REMIT_DATA_DIR)).not.toContain("roles");

  const inWeb = commandsWith(first.web);
  expect(await inWeb.text("admin setup-link")).toContain(`:${first.web.REMIT_PORT}/setup?token=`);
  const { url, token } = await inWeb.json(BOOTSTRAP);
  expect(await inWeb.failure("admin setup-link")).toContain("has an owner already");
  const client = commandsWith({ REMIT_URL: url, REMIT_TOKEN: token });
  await client.text("apply -f", join(dir, "resources.yaml"));
  git(dir, "clone", "sample.bundle", "shop");
  const { id } = await client.json("run --agent sample --task fix --repo", join(dir, "shop"));
  await expect.poll(() => client.json("approvals list"), SOON).toHaveLength(1);

  const doctor = async () => JSON.parse((await remit(["doctor", "--deploy", "--json"], { env: first.web })).stdout);
  const { checks } = await doctor();
  expect(checks.filter(({ status }: { status: string }) => status === "failed")).toEqual([]);
  for (const check of ["schema", "web", "gateway", "worker", "sandbox", "row-level-security", "sign-in-limits"])
    expect(checks).toContainEqual(expect.objectContaining({ check, status: "ok" }));

  const draining = worker.stop();
  await worker.printed(/"msg":"draining"/);
  await client.text("approvals approve", (await client.json("approvals list"))[0].id);
  expect((await draining).status).toBe(0);
  expect((await client.json("runs show", id)).status).toBe("completed");
  const diff = await client.text("runs diff", id);
  expect(diff).toContain("item.price * item.quantity");
  const decisions = (await client.json("runs events", id)).filter(
    ({ type }: { type: string }) => type === "tool.decision",
  );
  expect(decisions).toContainEqual(expect.objectContaining({ payload: expect.objectContaining({ verdict: "deny" }) }));

  const archive = join(dir, "backup.tgz");
  expect(await inWeb.failure("backup", archive)).toContain("This command needs DATABASE_URL");
  await commandsWith(first.admin).text("backup", archive);
  expect(await Promise.all([web.stop(), gateway.stop()])).toMatchObject([{ status: 0 }, { status: 0 }]);
  for (const { output } of [gateway, worker]) {
    const lines = output.stdout.trimEnd().split("\n");
    expect(lines.map((line) => JSON.parse(line).msg)).toEqual(expect.arrayContaining(["ready", "draining"]));
    expect(output.stderr).toBe("");
  }

  const second = await newDeployment();
  const waiting = serve(second, "web");
  expect(await commandsWith(second.web).failure("restore", archive)).toContain("This command needs DATABASE_URL");
  await commandsWith(second.admin).text("restore", archive);
  await waiting.printed(READY);
  const restored = commandsWith({ REMIT_URL: `http://127.0.0.1:${second.web.REMIT_PORT}`, REMIT_TOKEN: token });
  expect(await restored.text("runs diff", id)).toBe(diff);
});

test("a server refuses a login that is not its own, and keeps only the settings that it uses", async () => {
  const { admin, web, gateway } = await newDeployment({ REMIT_SMTP_URL: "smtp://mail.example.com", STRAY: "stray" });
  await commandsWith(admin).text("migrate");
  expect(await refusalOf("web", admin)).toMatch(/^DATABASE_URL is set/);
  for (const name of ["gateway", "worker"])
    expect(await refusalOf(name, web)).toMatch(/^REMIT_AUTH_DATABASE_URL is set/);
  expect(await refusalOf("web", gateway)).toContain("This command needs REMIT_AUTH_DATABASE_URL");

  const { child, printed } = startForTest(["serve", "gateway"], gateway);
  await printed(READY);
  const held = readFileSync(`/proc/${child.pid}/environ`, "utf8");
  expect(held).toContain("REMIT_APP_DATABASE_URL=");
  expect(held).not.toMatch(/REMIT_SMTP_URL|STRAY/);
});

test("a server refuses a bad setting, a schema that is not its own, an unfinished restore and a folder with no keys", async () => {
  const { admin, gateway } = await newDeployment();
  const refusal = (changes = {}) => refusalOf("gateway", { ...gateway, ...changes });
  expect(await refusal({ REMIT_MAX_RUNS: "many" })).toMatch(/^REMIT_MAX_RUNS /);
  expect(await refusal({ REMIT_MAX_RUN: "4" })).toContain("Did you mean REMIT_MAX_RUNS?");
  expect(await refusal({ REMIT_APP_DATABASE_URL: "db" })).toMatch(/^REMIT_APP_DATABASE_URL is not an address/);
  expect(await refusal()).toMatch(/^PostgreSQL cannot be used.*`remit migrate`/);

  await commandsWith(admin).text("migrate");
  expect(await refusal({ REMIT_DATA_DIR: folderWith() })).toContain("There are no keys in");
  const mark = join(gateway.REMIT_DATA_DIR, "restoring");
  mkdirSync(mark);
  expect(await refusal()).toContain("has not finished");
  expect(await commandsWith(admin).failure("migrate")).toContain("has not finished");
  rmSync(mark, { recursive: true });

  const journal = "drizzle.__drizzle_migrations";
  await query(admin.DATABASE_URL, `insert into ${journal} (hash, created_at) values ('later', 99999999999999)`);
  expect(await refusal()).toContain("Run the newer Remit");
  await query(admin.DATABASE_URL, `delete from ${journal} where id > 1`);
  expect(await refusal()).toMatch(/^The database has 1 migrations, and this version \d+\. Run `remit migrate`/);
});

test("migrate refuses logins that would be unsafe, and makes no new keys for a database in use", async () => {
  const { admin, web } = await newDeployment();
  const refusal = (changes: object) => commandsWith({ ...admin, ...changes }).failure("migrate");
  const auth = (parts: object) => ({
    REMIT_AUTH_DATABASE_URL: Object.assign(new URL(web.REMIT_AUTH_DATABASE_URL), parts).href,
  });
  expect(await refusal({ DATABASE_URL: "", REDIS_URL: "" })).toContain("needs DATABASE_URL and REDIS_URL");
  expect(await refusal(auth({ username: "postgres" }))).toContain("must name the role");
  for (const password of ["short", `${"a".repeat(16)}'`])
    expect(await refusal(auth({ password }))).toContain("16 or more");
  expect(await refusal(auth({ password: new URL(web.REMIT_APP_DATABASE_URL).password }))).toContain("same password");
  expect(await refusal({ REMIT_LOG_LEVEL: "loud" })).toMatch(/^REMIT_LOG_LEVEL /);
  expect(existsSync(admin.REMIT_DATA_DIR)).toBe(false);

  await commandsWith(admin).text("migrate");
  await commandsWith(web).text(BOOTSTRAP);
  const elsewhere = folderWith();
  expect(await refusal({ REMIT_DATA_DIR: elsewhere })).toContain("The database is in use");
  expect(readdirSync(elsewhere)).toEqual([]);

  const changed = auth({ password: "b".repeat(32) });
  await commandsWith({ ...admin, ...changed }).text("migrate");
  expect(await commandsWith({ ...web, ...changed }).text("admin orgs")).toContain("acme");
  expect(await commandsWith(web).failure("admin orgs")).toContain("password authentication failed");
});

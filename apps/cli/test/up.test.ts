import { once } from "node:events";
import { existsSync, readFileSync, statSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { freePort } from "../src/local/ports.ts";
import { startPostgres } from "../src/local/postgres.ts";
import { startRedis } from "../src/local/redis.ts";
import { folderWith, remit } from "./support/command.ts";
import { descendantsOf, isAlive, isHealthy, newInstall, serverIn, up } from "./support/install.ts";

const BOOTSTRAP = ["admin", "bootstrap", "--org", "acme", "--email", "owner@example.com", "--json"];
const SOON = { timeout: 60_000 };

const bootstrap = async (env: Record<string, string>) => JSON.parse((await remit(BOOTSTRAP, { env })).stdout);
const listRuns = (url: string, token: string) =>
  remit(["runs", "list", "--json"], { env: { REMIT_URL: url, REMIT_TOKEN: token } });
const environmentOf = (pid?: number) => readFileSync(`/proc/${pid}/environ`, "utf8");

test("the owner's link is printed until there is an owner, SIGTERM stops everything, and the data is kept", async () => {
  const env = await newInstall();
  const first = await up(env);
  expect(first.url).toBe(`http://127.0.0.1:${env.REMIT_PORT}`);
  expect(await first.printed(/works once:\n +(\S+)/)).toContain(`${first.url}/`);
  expect(statSync(env.REMIT_DATA_DIR).mode & 0o777).toBe(0o700);
  const { url, token, sign_in_url } = await bootstrap({ REMIT_DATA_DIR: env.REMIT_DATA_DIR });
  expect([url, new URL(sign_in_url).origin]).toEqual([first.url, first.url]);

  const started = descendantsOf(first.child.pid!);
  expect(started.length).toBeGreaterThanOrEqual(5);
  expect((await first.stop()).status).toBe(0);
  await expect.poll(() => started.filter(isAlive), SOON).toEqual([]);

  const second = await up(env);
  expect(second.output.stdout).toBe(`Remit is ready at ${url}\n`);
  expect((await listRuns(url, token)).stdout).toBe("[]\n");
  const agent = (name: string) =>
    fetch(`${url}/api/v1/orgs/acme/agents/${name}/versions`, { headers: { authorization: `Bearer ${token}` } });
  expect(await (await agent("%E0%A4%A")).json()).toMatchObject({ code: "invalid_input" });
  expect(await (await agent("%61")).json()).toMatchObject({ code: "not_found" });
});

test("two installs keep apart, and a second start on one folder is refused", async () => {
  const [one, two] = [await newInstall(), await newInstall()];
  const [first, second] = await Promise.all([up(one), up(two)]);
  const { token } = await bootstrap(one);
  expect(await listRuns(second.url, token)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("REMIT_TOKEN"),
  });

  const again = await remit(["up"], { env: { ...one, REMIT_PORT: String(await freePort()) } });
  expect(again.status).toBe(1);
  expect(again.stderr).toContain(`already running on ${one.REMIT_DATA_DIR}, as process ${first.child.pid}`);
  await second.stop();
  expect((await listRuns(first.url, token)).status).toBe(0);
});

test("a server that dies is started again, and none outlives a killed launcher", async () => {
  const env = await newInstall();
  const { child, url } = await up(env);
  for (const folder of ["gateway", "worker", "web", "redis"]) {
    const pid = serverIn(child.pid!, folder)!;
    process.kill(pid, "SIGKILL");
    await expect.poll(() => serverIn(child.pid!, folder) ?? pid, SOON).not.toBe(pid);
  }
  await expect.poll(() => isHealthy(url), SOON).toBe(true);

  const started = descendantsOf(child.pid!);
  child.kill("SIGKILL");
  await expect.poll(() => started.filter(isAlive), SOON).toEqual([]);
  expect(await isHealthy((await up(env)).url)).toBe(true);
});

test("the operator's own stores are used, and their admin password and other settings reach no server", async () => {
  const dir = folderWith();
  const [postgres, redis] = [await startPostgres({ dir: join(dir, "p") }), await startRedis({ dir: join(dir, "r") })];
  onTestFinished(() => postgres.stop().then(() => redis.stop()));
  const env = { ...(await newInstall()), DATABASE_URL: postgres.url, REDIS_URL: redis.url };
  const { child } = await up({ ...env, REMIT_EGRESS_ALLOW: "127.0.0.2/32:9", SHELL_SECRET: "from-the-shell" });
  expect(["postgres", "redis"].filter((name) => existsSync(join(env.REMIT_DATA_DIR, name)))).toEqual([]);

  const samplePort = /:(\d+)\n/.exec(readFileSync(join(env.REMIT_DATA_DIR, "sample/resources.yaml"), "utf8"))![1];
  for (const app of ["web", "gateway", "worker"]) {
    const environment = environmentOf(serverIn(child.pid!, app));
    expect(environment).toContain(`\0REMIT_EGRESS_ALLOW=127.0.0.2/32:9,127.0.0.1/32:${samplePort}\0`);
    expect(environment).not.toContain(new URL(postgres.url).password);
    expect(environment).not.toContain("from-the-shell");
    expect(environment.includes("REMIT_AUTH_DATABASE_URL")).toBe(app === "web");
  }
});

test("an organisation can be made before the first start, and with no sandbox Remit says why and still serves", async () => {
  const env = { ...(await newInstall()), REMIT_BWRAP: "/nonexistent/bwrap" };
  const { url, token } = await bootstrap(env);
  const { printed } = await up(env);
  expect(await printed(/No sandbox can be made.*\nTo fix it: .*/)).toMatch(/bubblewrap was not found[^]*REMIT_BWRAP/);
  expect((await listRuns(url, token)).status).toBe(0);
});

test("a port in use is named, and nothing is started", async () => {
  const env = await newInstall();
  const taken = createServer().listen(Number(env.REMIT_PORT), "127.0.0.1");
  onTestFinished(() => void taken.close());
  await once(taken, "listening");
  const stderr = `Port ${env.REMIT_PORT} is in use. Set REMIT_PORT to another.\n`;
  expect(await remit(["up"], { env })).toEqual({ status: 1, stdout: "", stderr });
  expect(existsSync(join(env.REMIT_DATA_DIR, "postgres"))).toBe(false);
});

test("a database that does not answer is named without its password", async () => {
  const url = new URL(`postgres://admin@127.0.0.1:${await freePort()}/remit`);
  url.password = "not-for-the-terminal";
  const { status, stderr } = await remit(["up"], { env: { ...(await newInstall()), DATABASE_URL: url.href } });
  expect([status, stderr]).toEqual([1, expect.stringContaining("Check that DATABASE_URL names a running server")]);
  expect(stderr).not.toContain(url.password);
});

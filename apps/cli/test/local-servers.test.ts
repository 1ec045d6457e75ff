import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { type AddressInfo, connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Redis } from "ioredis";
import postgres from "postgres";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { startPostgres } from "../src/local/postgres.ts";
import { startRedis } from "../src/local/redis.ts";

const base = mkdtempSync(join(tmpdir(), "remit-servers-"));
const folder = (name: string) => join(base, "with spaces", "long".repeat(30), name);
afterAll(() => rmSync(base, { recursive: true, force: true }));

async function query(url: string, text: string) {
  const sql = postgres(url, { max: 1 });
  try {
    return [...(await sql.unsafe(text))];
  } finally {
    await sql.end();
  }
}

function isListening(port: number) {
  return new Promise<boolean>((resolve) => {
    const socket = connect(port, "127.0.0.1").on("error", () => resolve(false));
    socket.on("connect", () => resolve(Boolean(socket.destroy())));
  });
}

describe("PostgreSQL", () => {
  const dir = folder("postgres");

  test("keeps its data across a restart, after an interrupted first start", async () => {
    mkdirSync(join(dir, "initdb-interrupted", "data"), { recursive: true });
    const first = await startPostgres({ dir });
    await query(first.url, "create table kept as select 'é' as value");
    await first.stop();
    const second = await startPostgres({ dir, port: first.port });
    onTestFinished(() => second.stop());
    expect(second.url).toBe(first.url);
    expect(await query(second.url, "select length(value) from kept")).toEqual([{ length: 1 }]);
    expect(readdirSync(dir)).not.toContain("initdb-interrupted");
  });

  test("is durable, on loopback alone, and refuses a wrong password", async () => {
    const server = await startPostgres({ dir });
    onTestFinished(() => server.stop());
    const names = "('fsync', 'listen_addresses', 'unix_socket_directories')";
    const rows = await query(server.url, `select setting from pg_settings where name in ${names} order by name`);
    expect(rows.map((row) => row.setting)).toEqual(["on", "127.0.0.1", ""]);
    await expect(query(server.url.replace(/:\w+@/, ":wrong@"), "select 1")).rejects.toThrow(/password authentication/);
    expect(statSync(join(dir, "password")).mode & 0o777).toBe(0o600);
  });

  test("names the version that an existing cluster needs", async () => {
    const old = folder("old");
    mkdirSync(join(old, "data"), { recursive: true });
    writeFileSync(join(old, "data", "PG_VERSION"), "7\n");
    writeFileSync(join(old, "password"), "x");
    await expect(startPostgres({ dir: old })).rejects.toThrow(/made by PostgreSQL 7, which is not installed/);
  });
});

test("Redis needs its password", async () => {
  const server = await startRedis({ dir: folder("redis") });
  onTestFinished(() => server.stop());
  const client = new Redis(server.url);
  expect(await client.ping()).toBe("PONG");
  client.disconnect();
  const stranger = connect(server.port, "127.0.0.1").setEncoding("utf8");
  stranger.write("PING\r\n");
  expect((await once(stranger, "data"))[0]).toMatch(/NOAUTH/);
  stranger.destroy();
});

describe.each([
  { name: "postgres", start: startPostgres },
  { name: "redis", start: startRedis },
])("the $name server", ({ name, start }) => {
  const dir = folder(name);

  async function launchElsewhere() {
    const module = new URL(`../src/local/${name}.ts`, import.meta.url).href;
    const script = `const { ${start.name}: start } = await import(${JSON.stringify(module)});
      console.log(String((await start({ dir: process.argv[1] })).port));`;
    const launcher = spawn(process.execPath, ["--input-type=module", "-e", script, dir]);
    onTestFinished(() => void launcher.kill("SIGKILL"));
    return { launcher, port: Number(String((await once(launcher.stdout, "data"))[0])) };
  }

  test("stops when its launcher is killed", async () => {
    const { launcher, port } = await launchElsewhere();
    expect(await isListening(port)).toBe(true);
    launcher.kill("SIGKILL");
    await expect.poll(() => isListening(port), { timeout: 10_000 }).toBe(false);
  });

  test("starts again at once after it was killed with its launcher", async () => {
    const { launcher, port } = await launchElsewhere();
    process.kill(Number.parseInt(readFileSync(join(dir, "server.pid"), "utf8")), "SIGKILL");
    launcher.kill("SIGKILL");
    await once(launcher, "exit");
    const server = await start({ dir, port });
    expect(await isListening(port)).toBe(true);
    await server.stop();
    expect(await isListening(port)).toBe(false);
  });

  test("is left alone by a second launcher", async () => {
    const server = await start({ dir });
    onTestFinished(() => server.stop());
    await expect(start({ dir })).rejects.toThrow(/is in use by process/);
    expect(await isListening(server.port)).toBe(true);
  });

  test("shows its log when the port is taken", async () => {
    const taken = createServer().listen(0, "127.0.0.1");
    onTestFinished(() => void taken.close());
    await once(taken, "listening");
    await expect(start({ dir, port: (taken.address() as AddressInfo).port })).rejects.toThrow(/already in use/);
  });
});

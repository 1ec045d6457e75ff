import { spawn } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { diagnose } from "../src/bubblewrap/diagnose.ts";
import { type BoxRecord, processRef } from "../src/bubblewrap/record.ts";
import { createBubblewrapProvider, SandboxError } from "../src/index.ts";
import { createLogWriter, readLog } from "../src/log.ts";
import { createFixture, MiB } from "./support/fixture.ts";
import { bash, script } from "./support/gateway.ts";

const WORKER = join(import.meta.dirname, "support/worker.ts");

/** The ids of the host's processes that have these arguments in a row. */
const processesWith = (...args: string[]) =>
  readdirSync("/proc").filter((pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, "utf8").includes([...args, ""].join("\0"));
    } catch {
      return false;
    }
  });

function recordIn(folder: string) {
  const name = readdirSync(folder).find((one) => one.endsWith(".box")) ?? "";
  const record = JSON.parse(readFileSync(join(folder, name), "utf8")) as BoxRecord;
  return { ...record, name: name.replace(".box", "") };
}

/** A background process that the test can find on the host, and that ends by itself if the sandbox fails to end it. */
function straggler() {
  const seconds = `60.${randomInt(1e9)}`;
  const isAlive = () => processesWith("sleep", seconds).length > 0;
  return { command: `echo work > work.txt; setsid sleep ${seconds} > /dev/null 2>&1 & sleep 30`, isAlive };
}

async function startBusy(fixture: ReturnType<typeof createFixture>) {
  const { command, isAlive } = straggler();
  await fixture.serve(script(bash(command)));
  const sandbox = await fixture.provider.start(fixture.spec());
  await expect.poll(isAlive, { timeout: 30_000 }).toBe(true);
  return { sandbox, isAlive };
}

test("the check makes a sandbox and leaves nothing", async () => {
  const { provider, options } = createFixture();
  expect(await provider.check()).toMatchObject({ ok: true });
  expect(readdirSync(options.root)).toEqual([]);
});

test("the check clears away one that was abandoned, but not one that may be under way", async () => {
  const { provider, options } = createFixture();
  for (const name of ["_check-old", "_check-new", "run.1"]) mkdirSync(join(options.root, name), { recursive: true });
  for (const name of ["_check-old", "run.1"]) utimesSync(join(options.root, name), 0, 0);
  await provider.check();
  expect(readdirSync(options.root)).toEqual(["_check-new", "run.1"]);
});

test("without a working bubblewrap nothing runs, and the error gives cause and fix", async () => {
  const { options, base, spec } = createFixture();
  const missing = createBubblewrapProvider({ ...options, bwrap: join(base, "absent") });
  expect(await missing.check()).toMatchObject({ ok: false, fix: expect.stringContaining("apt install bubblewrap") });
  await expect(missing.start(spec())).rejects.toThrow(SandboxError);

  const bwrap = join(base, "bwrap");
  writeFileSync(bwrap, "#!/bin/sh\necho 'bwrap: No permissions to create new namespace' >&2; exit 1", { mode: 0o755 });
  const refused = createBubblewrapProvider({ ...options, bwrap });
  expect(await refused.check()).toMatchObject({ ok: false, cause: expect.stringContaining("namespaces") });
  await expect(refused.start(spec())).rejects.toThrow(/No permissions to create new namespace/);
  expect(readdirSync(options.root)).toEqual([]);
});

test.each([
  ["user.max_user_namespaces", "0", "sysctl -w user.max_user_namespaces"],
  ["kernel.unprivileged_userns_clone", "0", "sysctl -w kernel.unprivileged_userns_clone=1"],
  ["kernel.apparmor_restrict_unprivileged_userns", "1", "apparmor_parser"],
])("when %s is %s, the fix names it", (name, value, fix) => {
  const setting = (asked: string) => (asked === name ? value : undefined);
  expect(diagnose("bwrap: setting up uid map: Permission denied", "/usr/bin/bwrap", setting)?.fix).toContain(fix);
});

test("an unknown commit, a bad id and a missing limit are refused", async () => {
  const { provider, spec } = createFixture();
  const source = { ...spec().source, commit: "1".repeat(40) };
  await expect(provider.start(spec({ source }))).rejects.toThrow(/could not be read/);
  await expect(provider.start(spec({ limits: { ...spec().limits, tempBytes: 0 } }))).rejects.toThrow(/limit/);
  for (const id of ["..", "a/b", ""]) await expect(provider.destroy(id)).rejects.toThrow(/not a sandbox id/);
  expect(await provider.list()).toEqual([]);
  expect(await provider.collect("unknown")).toEqual({ diff: null, diffProblem: null, log: "" });
});

test("stopping leaves no process, and a second start under the same id disturbs nothing", async () => {
  const fixture = createFixture();
  const { sandbox, isAlive } = await startBusy(fixture);
  await expect(fixture.provider.start(fixture.spec())).rejects.toThrow(/exists/);
  expect(isAlive()).toBe(true);
  await sandbox.stop();
  expect(isAlive()).toBe(false);
  expect(await sandbox.exited).toMatchObject({ ok: false, cause: "stopped" });
});

test("a sandbox can be stopped the moment it starts", async () => {
  const { provider, spec } = createFixture();
  const sandbox = await provider.start(spec());
  await sandbox.stop();
  expect((await sandbox.exited).cause).toBe("stopped");
});

test("another worker can destroy a running sandbox", async () => {
  const fixture = createFixture();
  const { sandbox, isAlive } = await startBusy(fixture);
  await createBubblewrapProvider(fixture.options).destroy("run.1");
  expect(isAlive()).toBe(false);
  expect((await sandbox.exited).ok).toBe(false);
});

test("a sandbox dies with its worker, and another collects and destroys it", async () => {
  const { options, provider, serve, spec } = createFixture();
  const { command, isAlive } = straggler();
  await serve(script(bash(command)));
  const worker = spawn(process.execPath, [WORKER, JSON.stringify([options, spec()])]);
  onTestFinished(() => void worker.kill("SIGKILL"));
  await expect.poll(isAlive, { timeout: 30_000 }).toBe(true);
  const { cgroups } = recordIn(join(options.root, "run.1"));
  worker.kill("SIGKILL");
  await expect.poll(isAlive, { timeout: 5000 }).toBe(false);

  expect(await provider.list()).toEqual(["run.1"]);
  const { diff, log } = await provider.collect("run.1");
  expect(String(diff)).toContain("+work");
  expect(log).toContain("work.txt");
  await provider.destroy("run.1");
  expect(await provider.list()).toEqual([]);
  expect(cgroups.filter(existsSync)).toEqual([]);
});

test("a sandbox whose worker dies as it starts leaves no process once another destroys it", async () => {
  const { options, provider, spec } = createFixture();
  await once(spawn(process.execPath, [WORKER, JSON.stringify([options, spec()]), "--die-at-once"]), "exit");
  const { name, processes, cgroups } = recordIn(join(options.root, "run.1"));
  await expect.poll(() => processRef(processes[0]!.pid).birth, { timeout: 30_000 }).toBeNull();

  await provider.collect("run.1");
  await provider.destroy("run.1");
  expect([await provider.list(), processesWith(name), cgroups.filter(existsSync)]).toEqual([[], [], []]);
});

test("destroying removes locked and very deep folders, follows no link, and can be repeated", async () => {
  const { run, provider, repository } = createFixture();
  const deep = `node -e 'for (let i = 0; i < 300; i++) { fs.mkdirSync("d".repeat(50)); process.chdir("d".repeat(50)) }
    fs.writeFileSync("file", "x")'`;
  const { results } = await run(
    script(bash(`${deep} && ln -s '${repository}' link && mkdir -p a/b && chmod 000 a/b a && echo made`)),
  );
  expect(results).toEqual(["made"]);
  expect((await provider.collect("run.1")).diffProblem).toContain("nested too deeply");
  await provider.destroy("run.1");
  await provider.destroy("run.1");
  expect(await provider.list()).toEqual([]);
  expect(existsSync(join(repository, "README.md"))).toBe(true);
});

test("a long log keeps whole lines of its head and tail", async () => {
  const { base } = createFixture();
  const write = createLogWriter(base);
  for (let line = 0; line < 1500; line++) write(Buffer.from(`<${line}${" ".repeat(10_000)}>\n`));
  const log = await readLog(base);
  expect(log.length).toBeLessThanOrEqual(8 * MiB);
  const lines = log.trimEnd().replaceAll(/ {2,}/g, "").split("\n");
  expect([lines[0], lines.at(-1)]).toEqual(["<0>", "<1499>"]);
  expect(lines.filter((line) => !/^<\d+>$/.test(line))).toEqual(["[The middle of this log was dropped.]"]);
});

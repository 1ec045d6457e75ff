import { spawn } from "node:child_process";
import { chmodSync, cpSync, existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { dependenciesAreCurrent } from "../bootstrap/dependencies.js";
import { findProgram } from "../bootstrap/path.js";
import { dashboardInputs } from "../src/local/dashboard.ts";
import { folderWith, watch, writeFiles } from "./support/command.ts";

const lock = (packages: object) => JSON.stringify({ packages });

/** A checkout with the real launcher and a stand-in for the rest, on a machine whose only programs are `programs`. */
function machine(main: string, programs: Record<string, string> = {}) {
  const checkout = folderWith({
    "package.json": '{"type":"module"}',
    "package-lock.json": lock({}),
    "apps/cli/src/main.ts": main,
    "old.js": 'Object.defineProperty(process.versions, "node", { value: "20.0.0" });',
    "path/npm": `#!/bin/sh\necho "npm $1" >> calls; mkdir -p node_modules; echo '${lock({})}' > node_modules/.package-lock.json`,
    ...Object.fromEntries(Object.entries(programs).map(([name, script]) => [`path/${name}`, `#!/bin/sh\n${script}`])),
  });
  const PATH = join(checkout, "path");
  for (const name of ["npm", ...Object.keys(programs)]) chmodSync(join(PATH, name), 0o755);
  for (const name of ["flock", "mkdir", "ln"]) symlinkSync(findProgram(name)!, join(PATH, name));
  for (const folder of ["bin", "bootstrap"]) {
    cpSync(join(import.meta.dirname, "..", folder), join(checkout, "apps/cli", folder), { recursive: true });
  }
  // The launcher puts the folder of its Node on PATH, and the stand-in must come before the real npm there.
  writeFiles(checkout, { ".remit-tools/bin/.keep": "" });
  symlinkSync(join(PATH, "npm"), join(checkout, ".remit-tools/bin/npm"));

  function start(args: string[] = [], env = {}) {
    const entry = ["--import", "./old.js", "apps/cli/bin/remit.js"];
    const command = watch(spawn(process.execPath, [...entry, ...args], { cwd: checkout, env: { PATH, ...env } }));
    onTestFinished(() => void command.child.kill("SIGKILL"));
    return command;
  }
  return {
    start,
    checkout,
    calls: () => (existsSync(join(checkout, "calls")) ? readFileSync(join(checkout, "calls"), "utf8") : ""),
  };
}

const MICROMAMBA = `echo "micromamba $6 $7 $8 $9" >> calls; mkdir -p "$5/bin"
  ln -s '${process.execPath}' "$5/bin/node"; ln -s "$PWD/path/npm" "$5/bin/npm"`;
const ECHO = 'const status: number = 3; console.log(process.argv.slice(2).join("|")); process.exitCode = status;';
const SERVE = `process.on("SIGTERM", () => { console.log("stopped"); process.exit(0); });
  console.log("serving"); setInterval(() => {}, 1000);`;

describe("on an old Node", () => {
  test("two launchers at once install Node and the packages once, and pass on arguments and status", async () => {
    const { start, calls } = machine(ECHO, { micromamba: MICROMAMBA });
    const results = await Promise.all([start(["a b", "c"]).done, start(["a b", "c"]).done]);
    expect(results).toMatchObject(Array.from({ length: 2 }, () => ({ status: 3, stdout: "a b|c\n" })));
    expect(await start().done).toMatchObject({ status: 3, stderr: "" });
    expect(calls()).toBe("micromamba --override-channels --channel conda-forge nodejs=24\nnpm ci\n");
  });

  test("REMIT_NODE comes before any installer, and is not replaced when it is wrong", async () => {
    const { start, calls } = machine(ECHO, { micromamba: MICROMAMBA, old: "echo v20.0.0" });
    expect((await start([], { REMIT_NODE: "old" }).done).stderr).toMatch(/REMIT_NODE names old, which is not Node 24/);
    expect((await start([], { REMIT_NODE: process.execPath }).done).status).toBe(3);
    expect(calls()).toBe("npm ci\n");
  });

  test("the doctor installs the packages that it needs to run, and updates none", async () => {
    const { start, calls, checkout } = machine(ECHO);
    const run = (...args: string[]) => start(args, { REMIT_NODE: process.execPath }).done;
    expect((await run("doctor")).status).toBe(3);
    writeFiles(checkout, { "package-lock.json": lock({ "node_modules/new": { version: "1.0.0" } }) });
    expect(await run("--json", "doctor")).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("repairs nothing"),
    });
    expect(calls()).toBe("npm ci\n");
    await run("up");
    expect(calls()).toBe("npm ci\nnpm install\n");
  });

  test("a failed install shows what the installer said, and what to do", async () => {
    const { status, stderr } = await machine(ECHO, { micromamba: "echo no route; exit 1" }).start().done;
    expect(status).toBe(1);
    expect(stderr).toMatch(/no route\n[^]*Remit needs Node 24[^]*nodejs\.org/);
  });

  test.each(["SIGTERM", "SIGKILL"] as const)("%s to the launcher stops the command gracefully", async (signal) => {
    const command = machine(SERVE).start([], { REMIT_NODE: process.execPath });
    await command.printed(/serving/);
    command.child.kill(signal);
    expect((await command.done).stdout).toBe("serving\nstopped\n");
  });

  test("SIGTERM during an install stops the installer", async () => {
    const { start, calls } = machine(ECHO, {
      micromamba: `trap 'echo stopped >> calls; exit 1' TERM; echo started >> calls; ${findProgram("sleep")} 60 & wait`,
    });
    const command = start();
    await expect.poll(calls, { timeout: 30_000 }).toBe("started\n");
    expect((await command.stop()).status).toBe(1);
    expect(calls()).toBe("started\nstopped\n");
  });
});

test.each([
  ["as locked", { "node_modules/a": { version: "1" } }, true],
  ["at another version", { "node_modules/a": { version: "2" } }, false],
  ["in part", {}, false],
])("packages that are installed %s are judged against the lock file", (_name, installed, current) => {
  const wanted = { "": {}, "node_modules/a": { version: "1" }, "node_modules/mac": { version: "1", optional: true } };
  const checkout = folderWith({
    "package-lock.json": lock(wanted),
    "node_modules/.package-lock.json": lock(installed),
  });
  expect(dependenciesAreCurrent(checkout)).toBe(current);
});

test("the dashboard is rebuilt for a change in its source or a package, and not for a test or a build", () => {
  const checkout = folderWith({ "package-lock.json": "", "tsconfig.json": "", "turbo.json": "" });
  const after = (file: string) => dashboardInputs(writeFiles(checkout, { [file]: "changed" }));
  writeFiles(checkout, { "packages/core/src/a.ts": "" });
  const first = after("apps/web/src/page.tsx");
  for (const file of ["apps/web/.next/BUILD_ID", "apps/web/next-env.d.ts", "packages/core/test/a.test.ts"]) {
    expect(after(file)).toBe(first);
  }
  const changed = ["packages/core/src/a.ts", "apps/web/src/app/test/page.tsx", "package-lock.json"].map(after);
  expect(new Set([first, ...changed]).size).toBe(4);
});

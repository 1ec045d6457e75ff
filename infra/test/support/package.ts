import { spawn } from "node:child_process";
import { cpSync, lstatSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { CHECKOUT } from "../../../apps/cli/bootstrap/places.js";
import { freePort } from "../../../apps/cli/src/local/ports.ts";
import { commit, folderWith, git, watch } from "../../../apps/cli/test/support/command.ts";
import { projectFiles } from "../../tool.ts";

/** A repository of this checkout's files as they are now, with nothing installed. */
export function cloneTo(folder: string) {
  for (const file of projectFiles()) cpSync(join(CHECKOUT, file), join(folder, file));
  git(folder, "init", "--initial-branch=main");
  commit(folder, {});
  return folder;
}

// The npm that started the tests hands its own project down in these.
const OF_THIS_PROJECT = /^(npm_(package|lifecycle)_|npm_config_local_prefix$|INIT_CWD$|NODE_ENV$|VITEST)/;

export function shell(cwd: string, command: string, ...args: string[]) {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !OF_THIS_PROJECT.test(name)));
  const child = spawn("/bin/sh", ["-c", command, "sh", ...args], { cwd, env });
  child.stdin.on("error", () => {}).end();
  return watch(child).done;
}

/** What the command printed, once it has succeeded. */
export async function succeeded(done: ReturnType<typeof shell>) {
  const { status, stdout, stderr } = await done;
  expect(status, stdout + stderr).toBe(0);
  return stdout;
}

export const filesIn = (folder: string) => readdirSync(folder, { recursive: true, encoding: "utf8" }).sort();

/** Root can write to a read-only folder, so the tests look for changes instead. */
export const stateOf = (folder: string) =>
  ["", ...filesIn(folder)].map((file) => `${file} ${lstatSync(join(folder, file)).ctimeMs}`);

/** Someone with a closed home folder of their own, who has only the installed command. */
export async function userOf(program: string) {
  const [cwd, port] = [folderWith(), String(await freePort())];
  const home = join(cwd, "home");
  mkdirSync(home, { mode: 0o700 });
  const { PATH, REMIT_BWRAP } = process.env;
  const usual = { PATH, REMIT_BWRAP, HOME: home, REMIT_PORT: port, REMIT_ADVISORY_REGISTRY: "off" };

  function start(line: string, env: Record<string, string> = {}) {
    const command = watch(spawn(program, line.split(" "), { cwd, env: { ...usual, ...env } }));
    onTestFinished(() => command.stop().then(() => {}));
    return command;
  }
  return {
    cwd,
    dataDir: join(home, ".local/share/remit"),
    start,
    remit: (line: string, env?: Record<string, string>) => succeeded(start(line, env).done),
    up: async () => {
      const command = start("up");
      return { ...command, url: await command.printed(/^Remit is ready at (\S+)\n/m) };
    },
  };
}

import { spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { parse } from "unbash";
import { REMIT, watch } from "../../apps/cli/test/support/command.ts";
import { readMarkdown } from "../../infra/testing/markdown.ts";

export type Running = ReturnType<typeof watch>;

/** But for `standIns`, each key is the start of a command. */
export interface Reading {
  /** Holds the reader's home and the shell's state. */
  folder: string;
  cwd: string;
  env?: Record<string, string>;
  /** What replaces an example's address or placeholder. A function is given all that has been printed so far. */
  standIns?: Record<string, string | ((printed: string) => string | Promise<string>)>;
  /** What someone else does before a command. */
  before?: Record<string, () => Promise<unknown>>;
  /** What the reader does while it runs. */
  during?: Record<string, (command: Running) => Promise<unknown>>;
  /** A command that does not end, with what it prints once it is ready. */
  serves?: Record<string, RegExp>;
  /** A command that is not run, with the reason. */
  exempt?: Record<string, string>;
}

/** Each command has a shell of its own, which takes up the variables, aliases and folder of the last. */
const PRELUDE = `set -eo pipefail -a; shopt -s expand_aliases; source "$SHELL_STATE"
trap '{ export -p; alias -p; printf "cd %q\\n" "$PWD"; } > "$SHELL_STATE"' EXIT
`;
const FILE_NAME = /^# ([\w.-]+\.yaml)\n/;
const OUTSIDE = /https?:\/\/(?!127\.0\.0\.1[:/]|localhost[:/])/;

function openShell({ folder, cwd, env }: Reading) {
  const bin = mkdtempSync(join(folder, "bin-"));
  const [SHELL_STATE, HOME] = [join(bin, "state"), join(folder, "home")];
  mkdirSync(HOME, { recursive: true });
  writeFileSync(SHELL_STATE, "");
  symlinkSync(REMIT, join(bin, "remit"));
  const { PATH, REMIT_BWRAP } = process.env;
  const settings = { PATH: `${bin}:${PATH}`, REMIT_BWRAP, HOME, SHELL_STATE, ...env };
  return (script: string, input = "") => {
    const child = spawn("bash", ["-c", PRELUDE + script], { cwd, env: settings });
    child.stdin.on("error", () => {}).end(input);
    return watch(child);
  };
}

/**
 * Does as a page says, in order: writes each YAML block to the file that its first line names, and runs each shell
 * command, which must succeed. Any other block fails. Returns what the first command with a given start printed.
 */
export async function followExamples(file: string, reading: Reading) {
  const start = openShell(reading);
  const ran: { command: string; output: string }[] = [];
  const servers: Running[] = [];
  const { standIns, before, during, serves, exempt } = reading;
  const unused = new Set([standIns, before, during, serves, exempt].flatMap((table) => Object.keys(table ?? {})));

  function lookUp<Value>(table: Record<string, Value> = {}, command: string) {
    const [key, value] = Object.entries(table).find(([lead]) => command.startsWith(lead)) ?? [];
    unused.delete(key ?? "");
    return value;
  }

  async function fillIn(example: string) {
    let text = example;
    for (const [shown, real] of Object.entries(standIns ?? {}).filter(([key]) => example.includes(key))) {
      const value = typeof real === "string" ? real : await real(ran.map(({ output }) => output).join(""));
      text = text.replaceAll(shown, () => value);
      unused.delete(shown);
    }
    expect(text, "An address that is not on loopback needs a stand-in").not.toMatch(OUTSIDE);
    return text;
  }

  async function finish(command: string, running: Running) {
    const { status, stdout, stderr } = await running.done;
    expect(status, `${command}\n${stdout}${stderr}`).toBe(0);
    ran.push({ command, output: stdout + stderr });
  }

  async function run(command: string) {
    if (lookUp(exempt, command)) return;
    await lookUp(before, command)?.();
    const ready = lookUp(serves, command);
    const running = start((ready ? "exec " : "") + (await fillIn(command)));
    servers.push(running);
    if (ready) await running.printed(ready);
    await lookUp(during, command)?.(running);
    if (!ready) await finish(command, running);
  }

  try {
    for (const { language, text, place } of readMarkdown(file).blocks) {
      const name = language === "yaml" && FILE_NAME.exec(text)?.[1];
      if (name) {
        await finish(place, start(`cat > ${name}`, await fillIn(text)));
        unused.add(`-f ${name}`);
        continue;
      }
      expect(language, `${place} must be shell, or YAML that names its file`).toBe("sh");
      for (const { pos, end } of parse(text).commands) {
        const command = text.slice(pos, end);
        unused.delete(/-f \S+/.exec(command)?.[0] ?? "");
        await test.step(command, () => run(command));
      }
    }
  } finally {
    await Promise.all(servers.map((server) => server.stop()));
    const body = ran.map(({ command, output }) => `$ ${command}\n${output}`).join("\n");
    writeFileSync(test.info().outputPath("terminal.txt"), body);
  }
  expect([...unused], "No command on the page has these").toEqual([]);
  return (lead: string) => ran.find(({ command }) => command.startsWith(lead))?.output;
}

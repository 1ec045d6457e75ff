import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import type { Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { createTail } from "./tail.ts";

const STDERR_TAIL_CHARS = 2000;
const DRAIN_MS = 1000;
const INHERITED = ["PATH", "HOME", "USER", "LANG", "TMPDIR", ...(process.env.IMAGE_VARIABLES?.match(/\S+/g) ?? [])];

interface HarnessProcess {
  program: string;
  args: string[];
  env: Record<string, string>;
  input: string;
  log: Writable;
  onLine: (line: string) => void;
}

export interface ProcessEnd {
  code: number | null;
  signal: string | null;
  stderrTail: string;
}

const added: Record<string, string> = {};

/** Gives these to every program that is started from now on. */
export function addToEnvironment(variables: Record<string, string>): void {
  Object.assign(added, variables);
}

export function inheritedEnvironment(): Record<string, string> {
  return { ...Object.fromEntries(INHERITED.map((name) => [name, process.env[name] ?? ""])), ...added };
}

/** A harness may print lines that are not JSON. */
export function parseLine<Message>(line: string): Message | undefined {
  try {
    return JSON.parse(line) as Message;
  } catch {
    return undefined;
  }
}

export async function runHarnessProcess({
  program,
  args,
  env,
  input,
  log,
  onLine,
}: HarnessProcess): Promise<ProcessEnd> {
  const child = spawn(program, args, { env: { ...inheritedEnvironment(), ...env } });
  const tail = createTail(STDERR_TAIL_CHARS);
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    log.write(text);
    tail.add(text);
  });
  createInterface({ input: child.stdout }).on("line", (line) => {
    log.write(`${line}\n`);
    onLine(line);
  });
  // A harness that dies before reading its input is reported by how it exited.
  child.stdin.on("error", () => {}).end(input);

  const closed = new Promise((resolve) => child.once("close", resolve));
  const [code, signal] = (await once(child, "exit")) as [number | null, string | null];
  // A process that the harness left behind can hold the pipes open.
  await Promise.race([closed, sleep(DRAIN_MS)]);
  return { code, signal, stderrTail: tail.text() };
}

export function describeCrash(harness: string, { code, signal, stderrTail }: ProcessEnd): string {
  const how = signal ? `was killed by ${signal}` : `exited with code ${code}`;
  return `${harness} ${how} before it finished.${stderrTail ? ` Its last output:\n${stderrTail}` : ""}`;
}

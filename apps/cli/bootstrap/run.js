import { spawn } from "node:child_process";
import { basename } from "node:path";
import { CHECKOUT } from "./places.js";

/** @type {NodeJS.Signals[]} */
export const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"];

/** Only Remit's own servers get these: no installer or build does, and no file. */
export const SECRET_SETTINGS = [
  "REMIT_ROOT_KEY",
  "REMIT_VAULT_TOKEN",
  "REMIT_S3_SECRET_ACCESS_KEY",
  "OTEL_EXPORTER_OTLP_HEADERS",
  "OTEL_EXPORTER_OTLP_TRACES_HEADERS",
];

const TAIL_LINES = 30;

export class Interrupted extends Error {
  constructor() {
    super("Stopped.");
  }
}

/**
 * Runs one step of the set-up and returns what it printed. A signal to the launcher ends the step and its children.
 * @param {string} program
 * @param {string[]} args
 * @param {{ env?: NodeJS.ProcessEnv, cwd?: string, descriptor?: number }} [options]
 * @returns {Promise<string>}
 */
export function run(program, args, { env: given = process.env, cwd = CHECKOUT, descriptor } = {}) {
  const env = Object.fromEntries(Object.entries(given).filter(([name]) => !SECRET_SETTINGS.includes(name)));
  return new Promise((resolve, reject) => {
    let output = "";
    let interrupted = false;
    const interrupt = () => {
      if (child.pid && child.exitCode === null && !interrupted) process.kill(-child.pid, "SIGTERM");
      interrupted = true;
    };
    for (const signal of STOP_SIGNALS) process.on(signal, interrupt);
    // Only now, or a signal in between would end this process and leave the program running.
    const child = spawn(program, args, { cwd, env, detached: true, stdio: ["ignore", "pipe", "pipe", descriptor] });
    for (const stream of [child.stdout, child.stderr])
      stream?.setEncoding("utf8").on("data", (text) => (output += text));
    child.on("error", (error) => (output += error.message));
    child.on("close", (code) => {
      for (const signal of STOP_SIGNALS) process.off(signal, interrupt);
      const tail = output.trim().split("\n").slice(-TAIL_LINES).join("\n");
      if (interrupted) reject(new Interrupted());
      else if (code === 0) resolve(output);
      else reject(new Error(`\`${[basename(program), ...args].join(" ")}\` failed:\n${tail}`));
    });
  });
}

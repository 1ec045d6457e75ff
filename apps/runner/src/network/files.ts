import { appendFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** Not in the home folder, which a setup's cache keeps. refusals.sh names it too. */
const FOLDER = "/tmp/.remit";
const MAX_REFUSALS = 5000;
let refusals = 0;

/** Gives its path. */
export function writeOwnFile(name: string, lines: readonly string[]): string {
  mkdirSync(FOLDER, { recursive: true });
  writeFileSync(join(FOLDER, name), lines.map((line) => `${line}\n`).join(""));
  return join(FOLDER, name);
}

/** For the shell to print once the command that was refused has ended. */
export function noteRefusal(message: string): void {
  if (++refusals > MAX_REFUSALS) return;
  try {
    appendFileSync(join(FOLDER, "refusals"), `${message}\n`);
  } catch {
    // The agent can fill or empty /tmp, and the program is told of the refusal all the same.
  }
}

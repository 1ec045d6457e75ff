import type { Command } from "commander";
import { print, toJson } from "./terminal.ts";

export function wantsJson(command: Command): boolean {
  return command.optsWithGlobals().json === true;
}

/** Prints a command's result: `value` for scripts, or the text for people. */
export function printResult(command: Command, value: unknown, text: () => string): void {
  print(wantsJson(command) ? toJson(value, 2) : text());
}

import { stripVTControlCharacters } from "node:util";
import { isRecord, parsePayload } from "@remit/core";
import { type Command, InvalidArgumentError } from "commander";
import { messageOf } from "../../../bootstrap/progress.js";
import { readText } from "../../client/files.ts";

export interface PayloadOptions {
  payload?: string;
  set?: [key: string, value: string][];
  setFile?: [key: string, path: string][];
}

function pair(given: string, earlier: [string, string][] = []): [string, string][] {
  const [, key, value] = /^([^=]+)=(.*)$/s.exec(given) ?? [];
  if (key === undefined || value === undefined) throw new InvalidArgumentError("Write it as key=value.");
  return [...earlier, [key, value]];
}

export function withPayloadOptions(command: Command): Command {
  return command
    .option("--payload <file>", "a JSON file, or - for standard input")
    .option("--set <key=value>", "a member of the payload such as issue.title, as text; may be repeated", pair)
    .option("--set-file <key=file>", "likewise, from a file such as a log, of which the end is kept", pair);
}

/** Leaves room in a payload for several such files, and for their escapes. */
const MOST_OF_A_FILE = 60_000;

async function readJson(path: string): Promise<unknown> {
  if (/^\s*\{\s*["}]/.test(path))
    throw new Error("--payload takes a file. Pipe the JSON to --payload -, or use --set.");
  const [text, name] = [await readText(path), path === "-" ? "Standard input" : path];
  if (text.trim() === "") throw new Error(`${name} is empty. Did the step that writes it fail?`);
  try {
    return parsePayload(text);
  } catch (error) {
    // The rest of the parser's message quotes the text, which may hold a secret.
    const place = / \(line \d+ column \d+\)$/.exec(messageOf(error))?.[0] ?? "";
    throw new Error(`${name} is not JSON${place}. Mend it, or send plain text with --set-file.`);
  }
}

/** As a terminal shows it. Colours would reach the agent as escapes, and could split a secret that redaction looks for. */
function plain(log: string): string {
  return stripVTControlCharacters(log.replaceAll("\0", "")).replace(/\r\n?/g, "\n");
}

/** From the start of a line, so that no half of a secret is left for redaction to miss. */
function endOf(text: string): string {
  if (text.length <= MOST_OF_A_FILE) return text;
  const end = text.slice(-MOST_OF_A_FILE);
  return `[… its beginning is left out …]\n${end.replace(/^[^\n]*\n(?=.)|^\S*\s/s, "").toWellFormed()}`;
}

/** Dots lead into objects, as they do in a task's placeholders. */
function withMember(within: unknown, [name, ...rest]: string[], text: string): unknown {
  if (name === undefined) return text;
  const others = isRecord(within) ? within : {};
  return { ...others, [name]: withMember(others[name], rest, text) };
}

export async function readPayload({ payload, set = [], setFile = [] }: PayloadOptions): Promise<unknown> {
  const base = payload === undefined ? {} : await readJson(payload);
  const members = [...set];
  // A log is whatever its programs printed, which need not be UTF-8.
  for (const [key, path] of setFile) members.push([key, endOf(plain(await readText(path, { lenient: true })))]);
  if (members.length === 0) return base;
  if (isRecord(base)) return members.reduce<unknown>((all, [key, text]) => withMember(all, key.split("."), text), base);
  throw new Error("--set and --set-file add members, so --payload must hold an object.");
}

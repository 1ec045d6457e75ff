import { type Argument, literal } from "../actions/action.ts";
import { pathAction } from "../actions/files.ts";
import { UNKNOWN_DIRECTORY } from "../actions/paths.ts";
import { type ParsedOptions, parseOptions } from "./options.ts";
import { doubt, emit, type Invocation, pathsOf, type Scope, spend } from "./scope.ts";
import { runScript } from "./shells.ts";
import { anyWords, couldBe, isOneWord, withPlaceholder } from "./words.ts";
import type { Wrapper } from "./wrapper-table.ts";

const UNCLEAR = "The command that this one runs cannot be known from the text.";

function valueOf({ options }: ParsedOptions, names: readonly string[] = []): Argument | undefined {
  return names.map((name) => options.get(name)).find((value) => value != null);
}

function joined(words: readonly Argument[]): Argument {
  const text = words.map((word) => word.text).join(" ");
  return words.some((word) => word.computed) ? anyWords(text) : literal(text);
}

function xargsCommand(parsed: ParsedOptions, words: readonly Argument[]): readonly Argument[] {
  const command = words.length > 0 ? words : [literal("echo")];
  const has = (...names: string[]): boolean => names.some((name) => parsed.options.has(name));
  if (!has("I", "i", "replace")) return [...command, anyWords("")];
  const marks = ["I", "i", "replace"].filter((name) => has(name)).map((name) => valueOf(parsed, [name]));
  if (marks.some((mark) => mark?.computed)) parsed.certain = false;
  const filled = command.map((word) =>
    marks.reduce<Argument>((one, mark) => withPlaceholder(one, mark?.text ?? "{}"), word),
  );
  // A later count cancels the placeholder, and the input is appended again.
  return has("L", "l", "n", "max-lines", "max-args") ? [...filled, anyWords("")] : filled;
}

function writeTo(scope: Scope, call: Invocation, file: Argument | undefined): void {
  for (const path of file ? pathsOf(file, call.at) : []) {
    if (path !== "/dev/null") emit(scope, pathAction("write", path, call.span));
  }
}

/** The command that a wrapper runs. Shell text among its options is followed here. */
export function unwrap(name: string, wrapper: Wrapper, call: Invocation, scope: Scope): Invocation | null {
  const parsed = parseOptions(call.words.slice(1), wrapper);
  const has = (...names: string[]): boolean => names.some((option) => parsed.options.has(option));
  if (has("help", "version", ...(wrapper.inert ?? [])) && parsed.certain) return null;

  let start = wrapper.operands ?? 0;
  if (!parsed.rest.slice(0, start).every(isOneWord)) parsed.certain = false;
  const assigned = [...call.assigned];
  for (const word of wrapper.assigns ? parsed.rest : []) {
    if (word.text !== "-" && !(word.computed?.head ?? word.text).includes("=")) break;
    if (word.text !== "-") assigned.push(word.text);
    if (!isOneWord(word)) parsed.certain = false;
    start++;
  }

  const directory = valueOf(parsed, wrapper.directory);
  const moved = directory ? pathsOf(directory, call.at) : call.at;
  const at = wrapper.relocates || (name === "sudo" && has("i", "login")) ? [UNKNOWN_DIRECTORY] : moved;
  let words: readonly Argument[] = parsed.rest.slice(start);
  const inner = { ...call, assigned, at };
  writeTo(scope, call, valueOf(parsed, wrapper.output));

  let script = valueOf(parsed, wrapper.script);
  if (script && name === "env") {
    // env splits the string by rules of its own, which agree with the shell's only for plain words.
    if (/[^\w ./=:,+-]/.test(script.text) || words.some((word) => /[^\w./=:,+-]/.test(word.text)))
      parsed.certain = false;
    script = joined([literal("env"), script, ...words]);
  }
  if (name === "flock" && /^(?:-c|--command)$/.test(words[0]?.text ?? "")) script = words[1];
  if (name === "watch" && !has("x", "exec")) script = joined(words);
  if (name === "xargs") words = xargsCommand(parsed, words);

  if (!parsed.certain || (wrapper.interactive && words.length === 0)) doubt(scope, call.span, UNCLEAR);
  if (script) runScript(script, inner, scope, true);
  return script || words.length === 0 ? null : { ...inner, words };
}

const FIND_RUNS = ["-exec", "-execdir", "-ok", "-okdir"];
const FIND_WRITES = /^-(?:fprint[0f]?|fls)$/;

/** Every -exec starts a command, even one that may be another option's value: `-name -exec -exec rm` runs rm. */
export function findCommands(call: Invocation, scope: Scope): Invocation[] {
  const { words } = call;
  const ends = (word: Argument, at: number): boolean =>
    !word.computed && (word.text === ";" || (word.text === "+" && words[at - 1]?.text === "{}"));
  const lastEnd = words.findLastIndex((word, at) => ends(word, at) || (word.computed && couldBe(word, ";")));
  const commands: Invocation[] = [];
  let inCommandUntil = 0;
  for (const [index, word] of words.entries()) {
    if (word.computed) {
      const isValue = /^-(?:i?name|i?path|i?regex|type|newer|m(?:ax|in)depth)$/.test(words[index - 1]?.text ?? "");
      const open = index > inCommandUntil && !isValue && index + 1 < lastEnd;
      if (word.computed.splits || (open && FIND_RUNS.some((run) => couldBe(word, run))))
        doubt(scope, call.span, UNCLEAR);
    } else if (FIND_WRITES.test(word.text)) writeTo(scope, call, words[index + 1]);
    else if (FIND_RUNS.includes(word.text)) {
      spend(scope, words.length);
      const end = words.findIndex((one, at) => at > index && ends(one, at));
      inCommandUntil = end === -1 ? words.length : end;
      const inner = words.slice(index + 1, inCommandUntil).map((one) => withPlaceholder(one, "{}"));
      if (inner.length === 0) continue;
      commands.push({ ...call, words: inner, at: word.text.endsWith("dir") ? [UNKNOWN_DIRECTORY] : call.at });
    }
  }
  return commands;
}

import { type Argument, literal, type ShellAction } from "../actions/action.ts";
import { baseName } from "../actions/paths.ts";
import { couldBe, isOneWord } from "../shell/words.ts";
import { PatternError } from "./glob.ts";

export interface ShellPattern {
  words: readonly string[];
  /** The variables that the command may be given, as NAME=value or NAME=*. */
  assignments: readonly string[];
}

export type Certainty = "no" | "maybe" | "yes";

export function compileShellPattern(pattern: string, allows: boolean): ShellPattern {
  const written = pattern.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  for (const word of written) {
    const bare = word.replace(/"[^"]*"|'[^']*'/g, "");
    if (/[;&|<>`]|\$\(/.test(bare)) throw new PatternError("holds shell syntax; list each command by itself");
    if (/["']/.test(bare)) throw new PatternError("has an unclosed quote; close it");
    if (bare.includes("*") && !/^(?:\w+=)?\*$/.test(word)) {
      throw new PatternError("has * inside a word; * stands for one whole word, and a pattern is already a prefix");
    }
  }
  const all = written.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
  const start = all.findIndex((word) => !/^[A-Za-z_]\w*=/.test(word));
  if (start === -1) throw new PatternError("names no command; add one");
  const words = all.slice(start);
  if ((start > 0 && !allows) || /^\w+=\*$/.test(words.find((word) => word.endsWith("=*")) ?? "")) {
    throw new PatternError("can name a variable only before the command of an allow rule; remove it");
  }
  return { words, assignments: all.slice(0, start) };
}

/** For allow: the command is spelled exactly so, and has no variable that the pattern does not list. */
export function matchesNarrowly({ words, assignments }: ShellPattern, action: ShellAction): boolean {
  const spelled = words.every((wanted, at) => {
    const word = action.words[at];
    if (!word) return false;
    return wanted === "*" ? isOneWord(word) || at === words.length - 1 : !word.computed && word.text === wanted;
  });
  const listed = (one: string): boolean => assignments.includes(one) || assignments.includes(`${one.split("=")[0]}=*`);
  return spelled && action.assigned.every(listed);
}

/** The program's base name, when the text gives it. */
export function programOf(word: Argument): string | null {
  if (!word.computed) return baseName(word.text);
  return word.computed.tail.includes("/") ? baseName(word.computed.tail) : null;
}

/** rm takes its options in any place, order and grouping; these are the spellings that a rule would use. */
function rmSpellings(args: readonly Argument[]): (readonly Argument[])[] {
  const end = args.findIndex((word) => word.text === "--");
  const flags = args.slice(0, end === -1 ? undefined : end).filter((word) => word.text.startsWith("-"));
  const has = (flag: RegExp): boolean => flags.some((word) => flag.test(word.text));
  const [recursive, force] = [has(/^-[a-z]*r|^--r/i), has(/^-[A-Za-z]*f|^--f/)];
  const spellings = [
    ...(recursive ? ["-r", "-R", "--recursive"] : []),
    ...(force ? ["-f", "--force"] : []),
    ...(recursive && force ? ["-rf", "-fr", "-r -f"] : []),
  ];
  const operands = args.filter((word) => !flags.includes(word));
  return [args, ...spellings.map((spelling) => [...spelling.split(" ").map(literal), ...operands])];
}

function couldMatch(word: Argument, value: string, guess: boolean): boolean {
  const lead = word.computed?.head ?? word.text;
  const isLongOption = value.startsWith("--");
  if (value === "*" || (isLongOption && lead.startsWith(`${value}=`))) return true;
  if (!word.computed) return word.text === value;
  return guess && (couldBe(word, value) || (isLongOption && !word.computed.glob && value.startsWith(lead)));
}

/** Follows every reading at once. A state is the number of pattern words matched so far. */
function matchesArguments(wanted: readonly string[], args: readonly Argument[], guess: boolean): boolean {
  let states = new Set([0]);
  let afterOption = new Set<number>();
  for (const word of args) {
    if (states.has(wanted.length) || states.size === 0) break;
    const next = new Set(afterOption);
    const lead = word.computed?.head ?? word.text;
    const isOption = /^[-+]/.test(lead) || (guess && word.computed !== null && lead === "");
    afterOption = isOption ? states : new Set();
    for (const state of states) {
      // Most programs take an option after their operands too: git push origin main --force.
      if (isOption || wanted[state]?.startsWith("-")) next.add(state);
      // A word that can become several may match several pattern words in a row.
      for (let at = state; at < wanted.length; at++) {
        if (!couldMatch(word, wanted[at] ?? "", guess)) break;
        next.add(at + 1);
        if (!guess || isOneWord(word)) break;
      }
    }
    states = next;
  }
  return states.has(wanted.length);
}

/** For ask and deny: by base name, and past options. `maybe` means that it depends on a computed word. */
export function matchesWidely({ words: [name = "", ...wanted] }: ShellPattern, action: ShellAction): Certainty {
  const [first, ...args] = action.words;
  if (!first) return "no";
  const program = programOf(first);
  if (name !== "*" && program !== baseName(name)) return "no";
  const spellings = program === "rm" && wanted.length > 0 ? rmSpellings(args) : [args];
  if (spellings.some((spelling) => matchesArguments(wanted, spelling, false))) return "yes";
  return args.some((word) => word.computed) && matchesArguments(wanted, args, true) ? "maybe" : "no";
}

import { type Argument, literal } from "../actions/action.ts";
import { isOneWord } from "./words.ts";

/** A program's options, as getopt declares them: a colon after a name means a value, two mean an attached one. */
export interface OptionSyntax {
  short: string;
  /** Separated by spaces. */
  long?: string;
}

export interface ParsedOptions {
  options: Map<string, Argument | null>;
  rest: readonly Argument[];
  /** False when an unknown option or a computed word leaves it open where the options end. */
  certain: boolean;
}

function colonsAfter(declared: readonly string[], name: string): number | null {
  const found = declared.find((option) => option.replaceAll(":", "") === name);
  return found === undefined ? null : found.length - name.length;
}

function from(word: Argument, offset: number): Argument {
  const { text, computed } = word;
  return { text: text.slice(offset), computed: computed && { ...computed, head: computed.head.slice(offset) } };
}

/** Reads the options that lead `args`, stopping at the first operand. */
export function parseOptions(args: readonly Argument[], syntax: OptionSyntax): ParsedOptions {
  const short = syntax.short.match(/[^:]:*/g) ?? [];
  const long = `${syntax.long ?? ""} help version`.split(" ");
  const options = new Map<string, Argument | null>();
  let certain = true;
  let next = 0;
  const take = (): Argument => {
    const value = args[next++] ?? literal("");
    certain &&= isOneWord(value);
    return value;
  };

  for (let word = args[0]; word; word = args[next]) {
    if (word.computed?.head === "") certain = false;
    if (!word.text.startsWith("-") || word.text === "-") break;
    take();
    if (word.text === "--") break;
    if (word.text.startsWith("--")) {
      const [name = ""] = word.text.slice(2).split("=", 1);
      const colons = colonsAfter(long, name);
      certain &&= colons !== null;
      options.set(name, word.text.includes("=") ? from(word, name.length + 3) : colons === 1 ? take() : null);
      continue;
    }
    for (let at = 1; at < word.text.length; at++) {
      const name = word.text.charAt(at);
      const colons = colonsAfter(short, name);
      const attached = at + 1 < word.text.length ? from(word, at + 1) : null;
      certain &&= colons !== null;
      options.set(name, colons ? (attached ?? (colons === 1 ? take() : null)) : null);
      if (colons) break;
    }
  }
  return { options, rest: args.slice(next), certain };
}

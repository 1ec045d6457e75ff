import type { Word, WordPart } from "unbash";
import { type Argument, literal } from "../actions/action.ts";
import { expandBraces } from "./braces.ts";

interface Piece {
  text: string;
  is: "quoted" | "one" | "many" | "wildcard";
}

/** A string is one unquoted character, which braces, wildcards and the tilde may still act on. */
type Atom = string | Piece;

function unquoted(raw: string): Atom[] {
  const atoms: Atom[] = [];
  for (let at = 0; at < raw.length; at++) {
    if (raw[at] !== "\\" || at + 1 === raw.length) atoms.push(raw.charAt(at));
    else if (raw[++at] !== "\n") atoms.push({ text: raw.charAt(at), is: "quoted" });
  }
  return atoms;
}

function atomsOf(part: WordPart, quoted: boolean): Atom[] {
  const inner = (parts: readonly WordPart[], within = false): Atom[] => parts.flatMap((one) => atomsOf(one, within));
  switch (part.type) {
    case "Literal":
      return quoted ? [{ text: part.value, is: "quoted" }] : unquoted(part.text);
    case "SingleQuoted":
    case "AnsiCQuoted":
      return [{ text: part.value, is: "quoted" }];
    case "DoubleQuoted":
    case "LocaleString":
      return [{ text: "", is: "quoted" }, ...inner(part.parts, true)];
    case "Glob":
      return part.parts ? ["[", ...inner(part.parts), "]"] : [part.text];
    case "BraceExpansion":
      return part.parts ? ["{", ...inner(part.parts), "}"] : unquoted(part.text);
    case "ProcessSubstitution":
      return [{ text: part.text, is: "one" }];
    case "SimpleExpansion":
    case "ParameterExpansion":
      return [{ text: part.text, is: quoted && !/@|^\$\{!/.test(part.text) ? "one" : "many" }];
    default:
      return [{ text: part.text, is: quoted ? "one" : "many" }];
  }
}

function piecesOf(atoms: readonly Atom[]): Piece[] {
  const open = atoms.indexOf("[");
  const close = open === -1 ? -1 : atoms.lastIndexOf("]");
  const slash = atoms.indexOf("/");
  const home = atoms[0] === "~" ? (slash === -1 ? atoms.length : slash) : 0;
  return atoms.map((atom, at) => {
    if (typeof atom !== "string" && atom.is !== "quoted") return atom;
    const text = typeof atom === "string" ? atom : atom.text;
    if (at < home) return { text, is: "one" };
    return { text, is: atom === "*" || atom === "?" || (at >= open && at <= close) ? "wildcard" : "quoted" };
  });
}

function textOf(atoms: readonly Atom[]): string {
  return atoms.map((atom) => (typeof atom === "string" ? atom : atom.text)).join("");
}

function toArgument(atoms: readonly Atom[]): Argument {
  const pieces = piecesOf(atoms);
  const text = textOf(pieces);
  const first = pieces.findIndex((piece) => piece.is !== "quoted");
  if (first === -1) return literal(text);
  const has = (kind: Piece["is"]): boolean => pieces.some((piece) => piece.is === kind);
  const glob = !has("one") && !has("many");
  const head = textOf(pieces.slice(0, first));
  const tail = textOf(pieces.slice(pieces.findLastIndex((piece) => piece.is !== "quoted") + 1));
  return { text, computed: { head, tail, glob, splits: !glob && (has("many") || has("wildcard")) } };
}

export function anyWords(text: string): Argument {
  return { text, computed: { head: "", tail: "", splits: true, glob: false } };
}

/** Bash expands some shapes that `expandBraces` leaves, such as {a},b} and {01..03}, and builds variables from {$,}x. */
function mayExpandFurther(atoms: readonly Atom[]): boolean {
  const active = atoms.map((atom) => (typeof atom === "string" ? atom : " ")).join("");
  const open = active.indexOf("{");
  return /\$[\w{[(@*]/.test(active) || (open !== -1 && /,|\.\./.test(active.slice(open, active.lastIndexOf("}") + 1)));
}

/** The words that one written word becomes. */
export function expandWord(word: Word): Argument[] {
  if (!/[\\'"`$*?[{~(]/.test(word.text)) return [literal(word.text)];
  const atoms = word.parts ? word.parts.flatMap((part) => atomsOf(part, false)) : unquoted(word.text);
  if (!atoms.includes("{")) return [toArgument(atoms)];
  const expanded = expandBraces(atoms);
  if (!expanded) return [anyWords(word.text)];
  return expanded
    .filter((one) => one.length > 0)
    .map((one) => (mayExpandFurther(one) ? anyWords(textOf(one)) : toArgument(one)));
}

/** The value of an assignment or a here-string, where braces, wildcards and splitting do not apply. */
export function singleWord(word: Word): Argument {
  const atoms = word.parts ? word.parts.flatMap((part) => atomsOf(part, false)) : unquoted(word.text);
  const { text, computed } = toArgument(
    atoms.map((atom) => (typeof atom === "string" && "*?[".includes(atom) ? { text: atom, is: "quoted" } : atom)),
  );
  return { text, computed: computed && { ...computed, splits: false } };
}

/** True when the word is certain to stay exactly one word. */
export function isOneWord({ computed }: Argument): boolean {
  return !computed || !(computed.splits || computed.glob);
}

export function couldBe({ text, computed }: Argument, value: string): boolean {
  if (!computed) return text === value;
  return computed.splits || (value.startsWith(computed.head) && value.endsWith(computed.tail));
}

/** Marks where a wrapper will put its input, such as {} for find. */
export function withPlaceholder(word: Argument, placeholder: string): Argument {
  if (!word.text.includes(placeholder)) return word;
  if (word.computed) return { text: word.text, computed: { ...word.computed, head: "", tail: "", glob: false } };
  const ends = word.text.split(placeholder);
  return { text: word.text, computed: { head: ends[0] ?? "", tail: ends.at(-1) ?? "", splits: false, glob: false } };
}

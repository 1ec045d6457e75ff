import type { DocumentIssue } from "@remit/contracts";
import {
  Composer,
  CST,
  type Document,
  isAlias,
  isMap,
  isScalar,
  isSeq,
  Lexer,
  LineCounter,
  type Node,
  Parser,
} from "yaml";

export const MAX_DOCUMENT_BYTES = 1024 * 1024;
const MAX_NESTING = 32;
const MAX_ALIASES = 200;
const MAX_VALUES = 200_000;

/** Pasting from a page or a chat brings these. Only those where a space has a meaning are looked for. */
const FALSE_SPACE = /(?:^ *|[-:,{[] *|\w(?=. *:))[\u00a0\u2007\u202f]/;

/** A file as YAML, before any schema is applied. Offsets count in `text`, which has LF endings and no BOM. */
export interface YamlFile {
  text: string;
  documents: Document.Parsed[];
  issues: DocumentIssue[];
  lineAt(offset: number): number;
  report(offset: number, message: string): void;
}

// The library's own messages can quote the text, which may be a secret.
const NO_TAGS = "tags are not supported; put a value that starts with ! in quotes";
const ADVICE: Record<string, string> = {
  BAD_INDENT: "the indentation is wrong or a bracket is not closed; line this up with its neighbours",
  TAB_AS_INDENT: "a tab is used to indent; use spaces",
  MISSING_CHAR: "something is missing here; check for a closing quote or bracket, a comma, or a colon and a space",
  BAD_DQ_ESCAPE: "this is not an escape that double quotes allow; use single quotes, or double the backslash",
  BLOCK_AS_IMPLICIT_KEY: "a value holds a colon and a space, or the next line is indented too far; quote the value",
  MULTILINE_IMPLICIT_KEY: "a key has no colon after it; add one, or fix the indentation",
  BAD_SCALAR_START: "a value cannot start with this character; put it in quotes",
  BAD_ALIAS: "put a value that starts with * in quotes",
  UNEXPECTED_TOKEN:
    "this is not valid YAML; check the indentation, and put the whole of a value that starts with * { [ > | or a quote in quotes",
  TAG_RESOLVE_FAILED: NO_TAGS,
};

/** Stops at the first token past the nesting limit, before anything recurses into it. */
function tokenise(file: YamlFile): CST.Token[] | null {
  const parser = new Parser();
  const tokens: CST.Token[] = [];
  let isText = false;
  for (const lexeme of new Lexer().lex(file.text)) {
    // To YAML a lone ! is a tag that means nothing, so `when: ! has(x)` would lose its negation.
    if (lexeme === "!" && !isText) {
      file.report(parser.offset, NO_TAGS);
      return null;
    }
    isText = lexeme === CST.SCALAR;
    tokens.push(...parser.next(lexeme));
    if (parser.stack.length > MAX_NESTING + 2) {
      file.report(parser.offset, `this is nested more than ${MAX_NESTING} levels deep; flatten it`);
      return null;
    }
  }
  return [...tokens, ...parser.end()];
}

/** Checks keys and aliases in one pass, and counts values as if every alias were written out. */
function checkStructure(file: YamlFile, document: Document.Parsed, used: { values: number }): void {
  const anchors = new Map<string, { values: number; depth: number } | null>();
  let aliases = 0;
  const measure = (value: unknown): number => {
    const node = value as Node | null;
    const at = node?.range?.[0] ?? 0;
    if (isAlias(node)) {
      const target = anchors.get(node.source);
      if (!target)
        file.report(at, "this alias has no finished anchor before it; put a value that starts with * in quotes");
      if (++aliases === MAX_ALIASES + 1) file.report(at, `a document may hold at most ${MAX_ALIASES} aliases`);
      used.values += target?.values ?? 1;
      return target?.depth ?? 0;
    }
    if (node?.anchor) anchors.set(node.anchor, null);
    const before = used.values;
    used.values += 1 + (isScalar(node) && typeof node.value === "string" ? node.value.length >> 4 : 0);
    const keys = new Set<string>();
    const children = isSeq(node) ? node.items : [];
    const members = (isMap(node) ? node.items : []).flatMap(({ key, value: member }) => {
      const name = isScalar(key) ? String(key.source ?? key.value) : null;
      const keyAt = (key as Node | null)?.range?.[0] ?? at;
      if (name === null) file.report(keyAt, "a key must be plain text; put a value that starts with { or [ in quotes");
      else if (name === "__proto__") file.report(keyAt, "__proto__ cannot be a key; rename it");
      else if (keys.has(name) && name !== "<<") file.report(keyAt, "this is a duplicate key; remove one of the two");
      keys.add(name ?? "");
      return [key, member];
    });
    const depth = [...children, ...members].reduce<number>((most, child) => Math.max(most, 1 + measure(child)), 0);
    if (node?.anchor) anchors.set(node.anchor, { values: used.values - before, depth });
    return depth;
  };
  const start = document.contents?.range[0] ?? 0;
  if (measure(document.contents) > MAX_NESTING) {
    file.report(start, `this is nested more than ${MAX_NESTING} levels deep; flatten it`);
  }
  if (used.values > MAX_VALUES) {
    file.report(start, `the file holds more than ${MAX_VALUES} values once aliases are written out; split it up`);
  }
}

/** `documents` holds only those that are well formed, within the limits, and not empty. */
export function readYaml(source: string, name: string): YamlFile {
  const tooLarge = source.length > MAX_DOCUMENT_BYTES || new TextEncoder().encode(source).length > MAX_DOCUMENT_BYTES;
  const text = tooLarge ? "" : source.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
  const lines = new LineCounter();
  lines.addNewLine(0);
  for (let at = text.indexOf("\n"); at !== -1; at = text.indexOf("\n", at + 1)) lines.addNewLine(at + 1);
  const file: YamlFile = {
    text,
    documents: [],
    issues: [],
    lineAt: (offset) => lines.linePos(offset).line,
    report(offset, message) {
      const { line, col } = lines.linePos(offset);
      const written = text.slice(lines.lineStarts[line - 1], lines.lineStarts[line]);
      const hint = FALSE_SPACE.test(written.slice(0, 200))
        ? ". This line has a no-break space, which YAML takes for a letter; type a plain one"
        : "";
      file.issues.push({ file: name, line, column: col, message: message + hint });
    },
  };

  if (tooLarge) file.report(0, "the file is larger than 1 MiB; split it up");
  const unstorable = text.search(/\0|\p{Surrogate}/u);
  if (unstorable !== -1) file.report(unstorable, "the file holds a NUL byte or broken Unicode; save it as UTF-8");
  const tokens = file.issues.length > 0 ? null : tokenise(file);
  const used = { values: 0 };
  const composer = new Composer({ schema: "core", merge: true, uniqueKeys: false, resolveKnownTags: false });
  for (const document of composer.compose(tokens ?? [])) {
    const before = file.issues.length;
    // Later syntax errors mostly follow from the first.
    const [error] = [...document.errors, ...document.warnings.filter(({ code }) => code === "TAG_RESOLVE_FAILED")];
    if (error) file.report(error.pos[0], ADVICE[error.code] ?? "this is not valid YAML; check quotes and indentation");
    else checkStructure(file, document, used);
    if (used.values > MAX_VALUES) break;
    const { contents } = document;
    const empty = contents === null || (isScalar(contents) && contents.value === null);
    if (file.issues.length === before && !empty) file.documents.push(document);
  }
  return file;
}

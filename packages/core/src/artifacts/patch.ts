/** One file's part of a patch by `git diff --binary`. */
export interface FileChange {
  /** Where it is afterwards or, if it was deleted, where it was. */
  path: string;
  renamedFrom: string | undefined;
  /** Whether the path is new. */
  isNew: boolean;
  /** Each with the number of its first line in the new file, and its lines with their leading space, `+` or `-`. */
  hunks: { start: number; lines: string[] }[];
  /** The lines that encode a binary file's new content, or its delta. */
  binary: string[] | undefined;
}

/** Content that cannot be inspected. */
export class Unreadable extends Error {}

const START = "diff --git ";
const HEADER =
  /^(?:(?:old|new|new file|deleted file) mode|index|(?:dis)?similarity index|rename (?:from|to)|---|\+\+\+) /;
const ESCAPES: Record<string, string> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };

/** With `core.quotePath` off, git escapes only ASCII. */
function unquote(name: string): string {
  if (!name.startsWith('"')) return name;
  return name
    .slice(1, -1)
    .replace(/\\([0-7]{3}|.)/gs, (_escape, code: string) =>
      code.length === 3 ? String.fromCharCode(parseInt(code, 8)) : (ESCAPES[code] ?? code),
    );
}

/** A name can hold " b/", so the line is cut in the middle: without a rename both halves name one file. */
function pathIn(names: string): string {
  const half = (names.length - 1) / 2;
  const path = unquote(names.slice(0, half)).slice("a/".length);
  if (path && unquote(names.slice(half + 1)) === `b/${path}`) return path;
  throw new Unreadable("a file's name in it is not understood");
}

function hunksIn(body: string[]): FileChange["hunks"] {
  const hunks: FileChange["hunks"] = [];
  for (const line of body) {
    const start = line.startsWith("@") && /^@@ -[\d,]+ \+(\d+)[\d,]* @@/.exec(line)?.[1];
    const hunk = hunks.at(-1);
    if (start) hunks.push({ start: Number(start), lines: [] });
    else if (hunk && /^[ +-]/.test(line)) hunk.lines.push(line);
    else if (!hunk || !line.startsWith("\\")) throw new Unreadable("a line in it is not understood");
  }
  return hunks;
}

function changeIn(section: string): FileChange {
  const [names = "", ...lines] = section.split("\n");
  const end = lines.findIndex((line) => !HEADER.test(line));
  const [headers, body] = end === -1 ? [lines, []] : [lines.slice(0, end), lines.slice(end)];
  const [from, to] = ["rename from ", "rename to "].map((lead) =>
    headers.find((line) => line.startsWith(lead))?.slice(lead.length),
  );
  const isNew = to !== undefined || headers.some((line) => line.startsWith("new file"));
  const named = { isNew, path: to ? unquote(to) : pathIn(names), renamedFrom: from && unquote(from) };
  if (body[0] !== "GIT binary patch") return { ...named, hunks: hunksIn(body), binary: undefined };
  // After the blank line comes the way back, which holds only what was there before.
  return { ...named, hunks: [], binary: body.slice(2, body.includes("") ? body.indexOf("") : undefined) };
}

/** Throws Unreadable at anything that git would not have written. Only a line feed ends a line. */
export function* changesIn(patch: string): Generator<FileChange> {
  if (patch === "") return;
  if (!patch.startsWith(START)) throw new Unreadable("it is not a patch");
  for (const section of patch.slice(START.length, patch.endsWith("\n") ? -1 : undefined).split(`\n${START}`)) {
    yield changeIn(section);
  }
}

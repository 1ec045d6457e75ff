import type { Harness } from "@remit/contracts";
import type { CapturedFile, Files } from "./files.ts";
import { ConfigTooLarge, folderOf, joinPath, type Tree } from "./tree.ts";

/** A file of instructions, with all that it imports. */
export interface Instructions {
  /** The folder whose work it is about. */
  scope: string;
  family: "claude" | "agents";
  file: CapturedFile;
  imports: CapturedFile[];
}

const NAMED = /(?:^|\/)(?:CLAUDE(?:\.local)?|AGENTS(?:\.override)?)\.md$/;
const RULES = ".claude/rules";
const MAX_IMPORT_DEPTH = 5;
const MAX_IMPORTS = 5000;

/** What stands in code is not an import. */
function importsIn(text: string): string[] {
  let fenced = false;
  return text.split("\n").flatMap((line) => {
    if (/^\s*(```|~~~)/.test(line)) fenced = !fenced;
    const prose = fenced ? "" : line.replace(/`[^`]*`/g, " ");
    return [...prose.matchAll(/(?:^|[\s(*])@((?:\\ |[^\s#]){1,500})/g)].map(([, path = ""]) =>
      path.replaceAll("\\ ", " "),
    );
  });
}

async function namedBy(files: Files, { path, text }: CapturedFile): Promise<CapturedFile[]> {
  const named = new Set<CapturedFile>();
  for (const written of new Set(importsIn(text ?? ""))) {
    // A sentence may end with one.
    for (const spelling of new Set([written, written.replace(/[.,;:!?)*]{1,5}$/, "")])) {
      const wanted = joinPath(folderOf(path), spelling);
      const file = wanted ? await files.add(wanted, "import") : undefined;
      if (file) named.add(file);
    }
  }
  return [...named];
}

/** Gives all that a file imports. Many files can import the same one, which is read only once. */
function importer(files: Files): (first: CapturedFile) => Promise<CapturedFile[]> {
  const known = new Map<CapturedFile, CapturedFile[]>();
  let followed = 0;
  return async (first) => {
    const depths = new Map([[first, 0]]);
    for (const [file, depth] of depths) {
      if (depth === MAX_IMPORT_DEPTH) continue;
      const named = known.get(file) ?? (await namedBy(files, file));
      known.set(file, named);
      followed += named.length;
      if (followed > MAX_IMPORTS) throw new ConfigTooLarge(`it has more than ${MAX_IMPORTS} imports`);
      for (const next of named) if (!depths.has(next)) depths.set(next, depth + 1);
    }
    return [...depths.keys()].slice(1);
  };
}

export async function captureInstructions(tree: Tree, files: Files): Promise<Instructions[]> {
  const found: CapturedFile[] = [];
  for (const path of tree.entries.keys()) {
    const file = NAMED.test(path) ? await files.add(path, "instructions") : undefined;
    // A skill may bring one of its own, which is read with the skill and needs its approval.
    if (file && file.kind !== "skill") found.push(file);
  }
  const rules = await files.addFolder(RULES, "instructions");
  const all: Instructions[] = [];
  const importsOf = importer(files);
  for (const file of new Set([...found, ...rules.filter(({ path }) => path.endsWith(".md"))])) {
    const scope = rules.includes(file) ? "" : folderOf(file.path).replace(/(^|\/)\.claude$/, "");
    const family = /(^|\/)AGENTS[^/]*$/.test(file.path) ? "agents" : "claude";
    all.push({ scope, family, file, imports: await importsOf(file) });
  }
  const depth = ({ scope }: Instructions): number => (scope ? scope.split("/").length : 0);
  return all.toSorted((a, b) => depth(a) - depth(b));
}

/** A harness takes its own kind of file, and in a folder with none of those it takes the other's. */
function chosenFor(all: readonly Instructions[], harness: Harness): Instructions[] {
  const own = harness === "claude-code" ? "claude" : "agents";
  return all.filter(({ scope, family, file }) => {
    // Rules add to a folder's instructions, and do not stand in for them.
    const beside = all.filter((other) => other.scope === scope && !other.file.path.startsWith(`${RULES}/`));
    const overridden = file.path.endsWith("AGENTS.md") && beside.some((one) => one.file.path.endsWith(".override.md"));
    return !overridden && (family === own || !beside.some((other) => other.family === own));
  });
}

/** One text for the model, of at most `room` bytes as JSON. Files nearer the top of the repository come first. */
export function composeInstructions(
  all: readonly Instructions[],
  harness: Harness,
  room: number,
): { text: string; leftOut: string[] } {
  const [parts, leftOut, seen] = [[] as string[], [] as string[], new Set<string>()];
  let left = room;
  for (const { scope, file: first, imports } of chosenFor(all, harness)) {
    for (const { path, text, sha256 } of [first, ...imports]) {
      if (!text?.trim() || seen.has(`${scope}/${sha256}`)) continue;
      seen.add(`${scope}/${sha256}`);
      const about = scope ? `, for work under ${scope}/` : "";
      const body = text.length > left ? null : text.replace(/\r\n?/g, "\n").trim();
      const part = `# From the repository's ${path}${about}\n\n${body}`;
      const bytes = new TextEncoder().encode(JSON.stringify(part)).length + 2;
      if (body === null || bytes > left) {
        leftOut.push(path);
        continue;
      }
      parts.push(part);
      left -= bytes;
    }
  }
  return { text: parts.join("\n\n"), leftOut };
}

import { ConfigTooLarge, joinPath } from "./tree.ts";

const ROOT = /\$\{?CLAUDE_PROJECT_DIR(?::-[^}]{0,200})?\}?|\$\(git rev-parse --show-toplevel\)|\$\{?PWD\}?|\$\(pwd\)/g;
/** Any other variable or substitution that a path begins with may be the root too. */
const AFTER_UNKNOWN = /(?:\$\w+|[})`])["']?\/([^\s;&|<>()`]+)/g;
const WORD = /(?:"[^"]*"|'[^']*'|\\ |[^\s;&|<>()])+/g;
const ENTERS = /^(?:cd|pushd|-C|--(?:directory|dir|project|prefix|cwd))$/;
const MAX_FOLDERS = 16;

const bare = (word: string): string => word.replace(/["'\\]/g, "").replace(/^\/workspace(?:\/|$)/, "");

/** The root, and each folder that the command may move to. */
function foldersIn(text: string): string[] {
  const words = text.replaceAll("=", " ").match(WORD) ?? [];
  const folders = new Set([""]);
  let last = "";
  for (const [at, word] of words.entries()) {
    if (!ENTERS.test(bare(word))) continue;
    const named = bare(words[at + 1] ?? "").replace(/^\$\{?\w+\}?\//, "");
    last = joinPath(last, named) ?? "";
    folders.add(last).add(joinPath("", named) ?? "");
    if (folders.size > MAX_FOLDERS) throw new ConfigTooLarge("one of its commands names too many folders");
  }
  return [...folders];
}

/** The paths in the repository that a command may name. Generous, since a word that is no file costs nothing. */
export function pathsIn(command: readonly string[]): string[] {
  const words = command.map((word) => word.replace(ROOT, "/workspace"));
  const spellings = words.flatMap((text) => [
    text,
    ...(text.match(WORD) ?? []),
    ...text.replace(/["']/g, "").split(/[\s;&|<>()=`]+/),
    ...[...text.matchAll(AFTER_UNKNOWN)].map(([, path = ""]) => path),
  ]);
  const distinct = [...new Set(spellings.map(bare))];
  const paths = foldersIn(words.join(" ")).flatMap((folder) => distinct.map((one) => joinPath(folder, one)));
  return [...new Set(paths)].filter((path): path is string => Boolean(path));
}

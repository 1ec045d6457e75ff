import { mustRunGit, runGit, type Scratch } from "./git.ts";

/** A submodule that a commit both declares and points to. */
export interface Declared {
  path: string;
  commit: string;
  /** As `.gitmodules` spells it. */
  url: string;
}

/** What git prints of it must fit in the output that is kept. */
export const MAX_GITMODULES_BYTES = 16 * 1024;

/** Null if there are too many to read. A commit's own settings are otherwise ignored, but for `update = none`. */
export async function declaredIn(scratch: Scratch, commit: string): Promise<Declared[] | null> {
  const blob = `${commit}:.gitmodules`;
  const size = await runGit(scratch, ["cat-file", "-s", blob]);
  if (!size.ok) return [];
  if (Number(size.stdout) > MAX_GITMODULES_BYTES) return null;
  const { stdout } = await runGit(scratch, ["config", "--no-includes", "--null", "--list", "--blob", blob]);
  const sections = new Map<string, Record<string, string>>();
  for (const entry of stdout.split("\0")) {
    const [, name, key, value = ""] = /^submodule\.([^\n]*)\.(path|url|update)\n(.*)$/s.exec(entry) ?? [];
    if (name !== undefined && key) sections.set(name, { ...sections.get(name), [key]: value });
  }
  const urls = new Map(
    [...sections.values()].flatMap(({ path, url, update }) => (path && url && update !== "none" ? [[path, url]] : [])),
  );
  // Git refuses to look up a path that leads out of the tree.
  const paths = [...urls.keys()].filter((path) => !/^\/|(^|\/)\.\.?(\/|$)|\/$|[\p{C}\uFFFD]/u.test(path));
  if (paths.length === 0) return [];
  const tree = await mustRunGit(scratch, ["--literal-pathspecs", "ls-tree", "-z", commit, "--", ...paths]);
  return tree.split("\0").flatMap((entry) => {
    const [, id, path = ""] = /^160000 commit ([0-9a-f]+)\t(.+)$/s.exec(entry) ?? [];
    const url = urls.get(path);
    return id && url ? [{ path, commit: id, url }] : [];
  });
}

/** The web address that a submodule's URL stands for, or null. One for SSH is read as the same host's https. */
export function addressOf(url: string, parent: string): string | null {
  if (/^\.\.?\//.test(url)) return URL.parse(url, parent.replace(/\/*$/, "/"))?.href ?? null;
  const [, host, path] = /^ssh:\/\/\w+@([\w.-]+)\/(.+)$/.exec(url) ?? /^\w+@([\w.-]+):\/?(.+)$/.exec(url) ?? [];
  const address = URL.parse(host ? `https://${host}/${path}` : url);
  const plain = address && !address.username && !address.password && !address.search && !address.hash;
  return plain && (address.protocol === "https:" || address.protocol === new URL(parent).protocol)
    ? address.href
    : null;
}

export interface TreeEntry {
  oid: string;
  mode: "file" | "executable" | "link";
}

/** A commit's files by their paths. Nothing in it is run, and nothing outside it is read. */
export interface Tree {
  entries: ReadonlyMap<string, TreeEntry>;
  read(oid: string): Promise<Uint8Array>;
}

/** The configuration is past a limit. Its message says which. */
export class ConfigTooLarge extends Error {}

export const MAX_CONFIG_FILES = 1000;
export const MAX_CONFIG_BYTES = 8 * 2 ** 20;
const MAX_LINKS = 8;
const MAX_STEPS = 20_000;

/** Null if it leaves the repository. */
export function joinPath(folder: string, path: string): string | null {
  if (/^[/~]/.test(path)) return null;
  const parts: string[] = [];
  for (const part of `${folder}/${path}`.split("/")) {
    if (part === "..") {
      if (parts.pop() === undefined) return null;
    } else if (part !== "" && part !== ".") parts.push(part);
  }
  return parts.join("/");
}

export function folderOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}

/** Follows links as a checkout would, for as long as they stay in the repository. */
export class Walker {
  readonly #tree: Tree;
  #steps = 0;

  constructor(tree: Tree) {
    this.#tree = tree;
  }

  /** Links that lead to one another can make a small tree endless. */
  #spend(steps: number): void {
    this.#steps += steps;
    if (this.#steps > MAX_STEPS) throw new ConfigTooLarge("it names too many paths");
  }

  /** Where a path really is. It ends at a link that leads out of the repository. */
  async #real(path: string, links = 0): Promise<string> {
    this.#spend(1);
    const parts = path.split("/", 64);
    for (let length = 1; length <= parts.length; length++) {
      const here = parts.slice(0, length).join("/");
      const entry = this.#tree.entries.get(here);
      if (entry?.mode !== "link") continue;
      const target = joinPath(folderOf(here), new TextDecoder().decode(await this.#tree.read(entry.oid)));
      if (target === null) return here;
      if (links === MAX_LINKS) throw new ConfigTooLarge("its links run in circles");
      return this.#real((target + path.slice(here.length)).replace(/^\//, ""), links + 1);
    }
    return path;
  }

  async file(path: string): Promise<TreeEntry | undefined> {
    return this.#tree.entries.get(await this.#real(path));
  }

  /** The files below a folder, by the paths at which a checkout would show them. */
  async filesUnder(folder: string): Promise<string[]> {
    const real = `${await this.#real(folder)}/`;
    const found: string[] = [];
    this.#spend(this.#tree.entries.size >> 10);
    for (const [path, { mode }] of this.#tree.entries) {
      if (!path.startsWith(real)) continue;
      const seen = `${folder}/${path.slice(real.length)}`;
      this.#spend(1);
      found.push(...(mode !== "link" || (await this.file(seen)) ? [seen] : await this.filesUnder(seen)));
    }
    return found;
  }
}

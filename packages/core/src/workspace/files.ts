import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";
import type { ConfigFile, ConfigKind, Pins } from "@remit/contracts";
import { ConfigTooLarge, MAX_CONFIG_BYTES, MAX_CONFIG_FILES, type Tree, Walker } from "./tree.ts";

export interface CapturedFile extends ConfigFile {
  /** What a sandbox is given, which for UTF-16 is the text that was reviewed. */
  content: Uint8Array;
}

const MAX_PATH = 1024;
const DOCUMENT = /\.(?:md|txt|json|toml)$/;

/** Prose with bytes beyond ASCII, none of which are UTF-8. */
function isLatin(kind: ConfigKind, content: Uint8Array): boolean {
  if (kind !== "instructions" && kind !== "import") return false;
  const text = new TextDecoder().decode(content);
  return text.includes("\uFFFD") && !/[^\p{ASCII}\uFFFD]/u.test(text);
}

/**
 * An editor on Windows may have saved a document as UTF-16. A shell takes no notice of that mark, so a script that was
 * shown as UTF-16 could hide its commands from whoever reviews it.
 */
function encodingOf(path: string, kind: ConfigKind, content: Uint8Array): string {
  const isRun = kind === "script" || (kind === "hook" && !path.endsWith(".json"));
  const mark = DOCUMENT.test(path) && !isRun ? bytesToHex(content.subarray(0, 2)) : "";
  return { fffe: "utf-16le", feff: "utf-16be" }[mark] ?? (isLatin(kind, content) ? "windows-1252" : "utf-8");
}

/** The files that have been captured so far. */
export class Files {
  readonly all = new Map<string, CapturedFile>();
  readonly #tree: Tree;
  readonly #walker: Walker;
  #bytes = 0;

  constructor(tree: Tree) {
    this.#tree = tree;
    this.#walker = new Walker(tree);
  }

  /** Undefined if there is no such file. A link that leads out of the repository is kept as where it points. */
  async add(path: string, kind: ConfigKind): Promise<CapturedFile | undefined> {
    const known = this.all.get(path);
    const entry = known ? undefined : await this.#walker.file(path);
    if (!entry) return known;
    if (path.length > MAX_PATH) throw new ConfigTooLarge(`one of its paths is over ${MAX_PATH} characters long`);
    const content = await this.#tree.read(entry.oid);
    this.#bytes += content.length;
    if (this.all.size === MAX_CONFIG_FILES) throw new ConfigTooLarge(`it has more than ${MAX_CONFIG_FILES} files`);
    if (this.#bytes > MAX_CONFIG_BYTES) throw new ConfigTooLarge(`it is over ${MAX_CONFIG_BYTES / 2 ** 20} MiB`);
    const encoding = encodingOf(path, kind, content);
    const text = new TextDecoder(encoding).decode(content);
    const file = {
      path,
      kind,
      sha256: bytesToHex(sha256(content)),
      size: content.length,
      executable: entry.mode === "executable",
      text: entry.mode === "link" || text.includes("\0") ? null : text,
      content: encoding === "utf-8" ? content : utf8ToBytes(text),
    };
    this.all.set(path, file);
    return file;
  }

  async addFolder(folder: string, kind: ConfigKind): Promise<CapturedFile[]> {
    const added: CapturedFile[] = [];
    for (const path of await this.#walker.filesUnder(folder)) {
      const file = await this.add(path, kind);
      if (file) added.push(file);
    }
    return added;
  }

  /** For captured files, and for folders that were captured whole. */
  pin(paths: string[]): Pins {
    const lines = [...this.all.values()]
      .filter(({ path }) => paths.some((pinned) => `${path}/`.startsWith(`${pinned}/`)))
      .map((file) => `${file.path}\0${file.sha256}\n`);
    return { paths, digest: bytesToHex(sha256(utf8ToBytes(lines.toSorted().join("")))) };
  }
}

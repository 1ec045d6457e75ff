import type { Readable, Writable } from "node:stream";
import { ConfigTooLarge, MAX_CONFIG_BYTES, type Tree, type TreeEntry } from "@remit/core/workspace";

/** Starts git in the repository. Disposing of it ends it. */
export type SpawnGit = (
  args: string[],
) => { stdin: Writable; stdout: Readable; ended: Promise<number | null> } & Disposable;

const MODES: Record<string, TreeEntry["mode"]> = {
  100644: "file",
  100664: "file",
  100755: "executable",
  120000: "link",
};
const MAX_LISTING_BYTES = 128 * 2 ** 20;

async function listTree(spawnGit: SpawnGit, commit: string): Promise<Map<string, TreeEntry>> {
  using git = spawnGit(["ls-tree", "-r", "-z", commit]);
  const entries = new Map<string, TreeEntry>();
  let [rest, length] = ["", 0];
  for await (const text of git.stdout.setEncoding("utf8") as AsyncIterable<string>) {
    length += text.length;
    if (length > MAX_LISTING_BYTES) throw new ConfigTooLarge("the repository has too many files to search");
    const lines = (rest + text).split("\0");
    rest = lines.pop() ?? "";
    for (const line of lines) {
      const tab = line.indexOf("\t");
      const [bits = "", , oid = ""] = line.slice(0, tab).split(" ");
      const mode = MODES[bits];
      if (mode) entries.set(line.slice(tab + 1), { mode, oid });
    }
  }
  if ((await git.ended) !== 0) throw new Error("git could not list the commit.");
  return entries;
}

/** Asks one git for each blob in turn. */
function blobReader(spawnGit: SpawnGit): Pick<Tree, "read"> & Disposable {
  let git: ReturnType<SpawnGit> | undefined;
  let chunks: AsyncIterator<Buffer, undefined> | undefined;
  return {
    async read(oid) {
      git ??= spawnGit(["cat-file", "--batch"]);
      chunks ??= git.stdout[Symbol.asyncIterator]();
      git.stdin.write(`${oid}\n`);
      for (let got = Buffer.alloc(0); ;) {
        const { value } = await chunks.next();
        if (!value) throw new Error("git ended before it had given a file.");
        got = Buffer.concat([got, value]);
        const start = got.indexOf("\n") + 1;
        if (start === 0) continue;
        const size = Number(got.toString("latin1", 0, start).split(" ")[2]);
        if (!(size <= MAX_CONFIG_BYTES))
          throw new ConfigTooLarge(`one of its files is over ${MAX_CONFIG_BYTES / 2 ** 20} MiB`);
        if (got.length > start + size) return got.subarray(start, start + size);
      }
    },
    [Symbol.dispose]: () => git?.[Symbol.dispose](),
  };
}

/** A commit as git stores it, with no checkout and so with no filter or hook. */
export async function withTree<Result>(
  spawnGit: SpawnGit,
  commit: string,
  use: (tree: Tree) => Promise<Result>,
): Promise<Result> {
  using reader = blobReader(spawnGit);
  return await use({ entries: await listTree(spawnGit, commit), read: (oid) => reader.read(oid) });
}

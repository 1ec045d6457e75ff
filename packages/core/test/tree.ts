import type { Tree, TreeEntry } from "../src/workspace/index.ts";

type File = string | Uint8Array | { link: string } | { executable: string };

/** A commit that holds these files. */
export function treeOf(files: Record<string, File>): Tree {
  const read = (file: File): [TreeEntry["mode"], Uint8Array] => {
    if (typeof file === "string" || file instanceof Uint8Array) return ["file", Buffer.from(file)];
    return "link" in file ? ["link", Buffer.from(file.link)] : ["executable", Buffer.from(file.executable)];
  };
  return {
    entries: new Map(Object.entries(files).map(([path, file]) => [path, { oid: path, mode: read(file)[0] }])),
    read: async (oid) => read(files[oid]!)[1],
  };
}

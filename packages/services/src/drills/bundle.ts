import { hash } from "node:crypto";
import { deflateSync } from "node:zlib";

const KINDS = { commit: 1, tree: 2 };

/** A git object of under 2 KiB: its id, and its entry in a pack. */
function gitObject(kind: keyof typeof KINDS, body: string): { id: string; entry: Buffer } {
  const size = Buffer.byteLength(body);
  const head = Buffer.of(0x80 | (KINDS[kind] << 4) | (size & 15), size >> 4);
  return { id: hash("sha1", `${kind} ${size}\0${body}`), entry: Buffer.concat([head, deflateSync(body)]) };
}

/** A git bundle of one empty commit. It is written by hand because the web server has no git. */
export function emptyBundle(): Buffer {
  const tree = gitObject("tree", "");
  const by = "Remit <drill@example.com> 1735689600 +0000";
  const commit = gitObject("commit", `tree ${tree.id}\nauthor ${by}\ncommitter ${by}\n\nStart a drill\n`);
  const pack = Buffer.concat([Buffer.from("PACK"), Buffer.of(0, 0, 0, 2, 0, 0, 0, 2), commit.entry, tree.entry]);
  return Buffer.concat([Buffer.from(`# v2 git bundle\n${commit.id} HEAD\n\n`), pack, hash("sha1", pack, "buffer")]);
}

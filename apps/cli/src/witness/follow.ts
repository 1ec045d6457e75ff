import { constants } from "node:fs";
import { type FileHandle, mkdir, open } from "node:fs/promises";
import { dirname } from "node:path";
import { type Client, type RouteOutput, Sha256 } from "@remit/contracts";
import { GrowingTree, HASH_BYTES, leafOf, sameHash, type TreeHead } from "@remit/core/log";
import { Alarm } from "./alarm.ts";
import { mirrorOf } from "./mirror.ts";

type Leaf = RouteOutput<"listLeaves">["items"][number];

export interface Following {
  client: Client;
  /** Of the kept checkpoint. */
  file: string;
  kept: TreeHead | null;
  /** Whether the mirror is known to hold the kept checkpoint's leaves. */
  mirrored: boolean;
}

function rewritten(what: string): Alarm {
  return new Alarm("rewritten", `${what} History was rewritten, or restored from a backup.`);
}

async function takePage(
  tree: GrowingTree,
  leaves: Leaf[],
  mirror: FileHandle,
  { kept, mirrored }: Following,
): Promise<void> {
  const first = tree.size;
  const known = mirrored && kept ? Math.max(0, Math.min(leaves.length, kept.size - first)) : 0;
  const page = Buffer.alloc(leaves.length * HASH_BYTES);
  await mirror.read(page, 0, known * HASH_BYTES, first * HASH_BYTES);
  for (const [at, { position, stream, seq, hash }] of leaves.entries()) {
    const event = `Event ${seq} of the stream ${stream}, at position ${position} of the log,`;
    if (position !== tree.size + 1) throw rewritten(`Position ${tree.size + 1} of the log is gone.`);
    if (hash === null || !Sha256.safeParse(hash).success) throw rewritten(`${event} is gone.`);
    const leaf = leafOf(hash);
    if (at >= known) page.set(leaf, at * HASH_BYTES);
    else if (!sameHash(leaf, page.subarray(at * HASH_BYTES, (at + 1) * HASH_BYTES))) {
      throw rewritten(`${event} is not the one that was there.`);
    }
    tree.add(leaf);
    if (tree.size === kept?.size && !sameHash(tree.root, kept.root)) {
      throw rewritten(`The first ${kept.size} events no longer lead to the kept checkpoint.`);
    }
  }
  await mirror.write(page, known * HASH_BYTES, page.length - known * HASH_BYTES, (first + known) * HASH_BYTES);
}

/**
 * Grows `tree` to the offered checkpoint from the hashes of the events as they are stored now, and so takes no proof on
 * trust. From an empty tree, that also finds an old event that was changed beneath an untouched tree.
 */
export async function growTo(offered: TreeHead, tree: GrowingTree, following: Following): Promise<void> {
  const { client, file } = following;
  await mkdir(dirname(file), { recursive: true });
  await using mirror = await open(mirrorOf(file), constants.O_RDWR | constants.O_CREAT);
  while (tree.size < offered.size) {
    const limit = Math.min(10_000, offered.size - tree.size);
    const { items } = await client.call("listLeaves", { after: tree.size, limit });
    if (items.length === 0) throw rewritten(`Position ${tree.size + 1} of the log is gone.`);
    await takePage(tree, items.slice(0, limit), mirror, following);
  }
  if (!sameHash(tree.root, offered.root)) throw rewritten("The stored events do not lead to the latest checkpoint.");
  await mirror.sync();
}

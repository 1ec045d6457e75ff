import { createReadStream } from "node:fs";
import { GrowingTree, HASH_BYTES, sameHash, type TreeHead } from "@remit/core/log";

// Beside a kept checkpoint lie the hashes of its leaves, 32 bytes each. They name the event that was rewritten, and
// link the checkpoint to any older evidence file. They are believed only if they lead to the checkpoint's root.

export function mirrorOf(checkpointFile: string): string {
  return `${checkpointFile}.leaves`;
}

/** The kept checkpoint's tree, and the root that it had at the size `passing`. Null if the mirror is missing or damaged. */
export async function readMirror(
  checkpointFile: string,
  kept: TreeHead,
  passing = -1,
): Promise<{ tree: GrowingTree; passed: Uint8Array | null } | null> {
  const tree = new GrowingTree();
  let passed: Uint8Array | null = null;
  let rest: Buffer = Buffer.alloc(0);
  try {
    for await (const chunk of createReadStream(mirrorOf(checkpointFile)) as AsyncIterable<Buffer>) {
      for (
        rest = Buffer.concat([rest, chunk]);
        rest.length >= HASH_BYTES && tree.size < kept.size;
        rest = rest.subarray(HASH_BYTES)
      ) {
        tree.add(rest.subarray(0, HASH_BYTES));
        if (tree.size === passing) passed = tree.root;
      }
      if (tree.size === kept.size) break;
    }
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
  }
  return tree.size === kept.size && sameHash(tree.root, kept.root) ? { tree, passed } : null;
}

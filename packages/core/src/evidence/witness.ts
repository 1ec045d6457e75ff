import { hashesFrom } from "../log/base64.ts";
import { type Checkpoint, parseOrigin } from "../log/checkpoint.ts";
import { isConsistent } from "../log/proofs.ts";
import { GrowingTree, sameHash } from "../log/tree.ts";
import { type Anchor, requireSigner } from "./anchor.ts";
import { Flaw } from "./flaw.ts";
import type { RecordOf } from "./format.ts";

/** A checkpoint that the verifier's user kept where the server cannot reach it. */
export interface Witness {
  checkpoint: Checkpoint;
  /** The root of the first leaves of that checkpoint's tree, for whoever has kept the leaves too. */
  rootAt?(size: number): Promise<Uint8Array | null>;
}

/** Grows the file's last leaves to its checkpoint, and gives the root that it passed at `size`, if it did. */
function rootOnTheWay(tail: RecordOf<"tree">, head: Checkpoint, size: number): Uint8Array | null {
  try {
    const tree = new GrowingTree(tail.start, hashesFrom(tail.edge));
    let passed = tree.size === size ? tree.root : null;
    for (const leaf of hashesFrom(tail.leaves)) {
      tree.add(leaf);
      if (tree.size === size) passed = tree.root;
    }
    if (tree.size === head.size && sameHash(tree.root, head.root)) return passed;
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
  }
  throw new Flaw("changed_file", "The file's part of the tree does not lead to its checkpoint.");
}

/** Whether the two checkpoints are of one history. Null if nothing at hand can tell. */
async function agree(tail: RecordOf<"tree">, head: Checkpoint, witness: Witness): Promise<boolean | null> {
  const kept = witness.checkpoint;
  const passed = rootOnTheWay(tail, head, kept.size);
  if (passed) return sameHash(passed, kept.root);
  if (tail.consistency?.from === kept.size) return isConsistent(kept, head, hashesFrom(tail.consistency.proof));
  const earlier = kept.size > head.size ? await witness.rootAt?.(head.size) : null;
  return earlier ? sameHash(earlier, head.root) : null;
}

export async function checkWitness(
  tail: RecordOf<"tree">,
  anchor: Anchor,
  witness: Witness | undefined,
): Promise<void> {
  const { checkpoint: head, trust } = anchor;
  if (!witness) return void rootOnTheWay(tail, head, -1);
  const kept = witness.checkpoint;
  if (parseOrigin(kept.origin)?.orgId !== anchor.orgId) {
    throw new Flaw("unlinked_checkpoint", "The kept checkpoint is of another organisation's log.");
  }
  await requireSigner(kept, [...trust.current, ...trust.earlier], "The kept");
  const agreed = await agree(tail, head, witness);
  if (agreed) return;
  const both = `The kept checkpoint has ${kept.size} events, and the file's has ${head.size}.`;
  if (agreed === false) {
    throw new Flaw(
      "forked_log",
      `${both} They are not of one history: the log was rewritten, or restored from a backup.`,
    );
  }
  const why =
    kept.size > head.size
      ? "Either it was kept after the file was made, or the log has been rolled back."
      : "The file does not reach back that far.";
  throw new Flaw("unlinked_checkpoint", `${both} ${why} Export again with --checkpoint, which adds the proof.`);
}

import { HASH_BYTES, largestPower, nodeHash, type Range, sameHash, type TreeHead } from "./tree.ts";

/** Walks down from the root towards a leaf until `arrived`. Gives the node reached, and its siblings from the bottom up. */
function descend(index: number, size: number, arrived: (node: Range) => boolean): { node: Range; siblings: Range[] } {
  const siblings: Range[] = [];
  let node = { start: 0, end: size };
  while (!arrived(node)) {
    const middle = node.start + largestPower(node.end - node.start - 1);
    const [left, right] = [
      { start: node.start, end: middle },
      { start: middle, end: node.end },
    ];
    siblings.push(index < middle ? right : left);
    node = index < middle ? left : right;
  }
  return { node, siblings: siblings.reverse() };
}

/** The nodes whose hashes prove that the leaf at `index` is in a tree. */
export function inclusionPath(index: number, size: number): Range[] {
  if (!isBelow(index, size)) throw new RangeError("The leaf is not in the tree.");
  return descend(index, size, ({ start, end }) => end - start === 1).siblings;
}

/** The nodes whose hashes prove that a tree of `to` leaves extends one of `from`. */
export function consistencyPath(from: number, to: number): Range[] {
  if (!isBelow(from - 1, to)) throw new RangeError("The first tree is empty, or larger than the second.");
  const { node, siblings } = descend(from - 1, to, ({ end }) => end === from);
  // A verifier has the older root already.
  return node.start === 0 ? siblings : [node, ...siblings];
}

function isBelow(index: number, size: number): boolean {
  return Number.isSafeInteger(index) && Number.isSafeInteger(size) && index >= 0 && index < size;
}

function areHashes(...hashes: Uint8Array[]): boolean {
  return hashes.every(({ length }) => length === HASH_BYTES);
}

export function isIncluded(leaf: Uint8Array, index: number, head: TreeHead, proof: readonly Uint8Array[]): boolean {
  if (!isBelow(index, head.size)) return false;
  const path = inclusionPath(index, head.size);
  if (path.length !== proof.length || !areHashes(leaf, ...proof)) return false;
  const root = proof.reduce(
    (hash, sibling, at) => ((path[at]?.start ?? 0) > index ? nodeHash(hash, sibling) : nodeHash(sibling, hash)),
    leaf,
  );
  return sameHash(root, head.root);
}

/** Nothing can be proved from an empty tree. */
export function isConsistent(older: TreeHead, newer: TreeHead, proof: readonly Uint8Array[]): boolean {
  if (!isBelow(older.size - 1, newer.size)) return false;
  const path = consistencyPath(older.size, newer.size);
  if (path.length !== proof.length) return false;
  if (older.size === newer.size) return sameHash(older.root, newer.root);
  if (!areHashes(older.root, ...proof)) return false;
  let [oldRoot, newRoot] = [older.root, older.root];
  for (const [at, hash] of proof.entries()) {
    const end = path[at]?.end ?? 0;
    if (end === older.size) [oldRoot, newRoot] = [hash, hash];
    else if (end > older.size) newRoot = nodeHash(newRoot, hash);
    else [oldRoot, newRoot] = [nodeHash(hash, oldRoot), nodeHash(hash, newRoot)];
  }
  return sameHash(oldRoot, older.root) && sameHash(newRoot, newer.root);
}

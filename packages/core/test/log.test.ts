import { createPrivateKey, createPublicKey, randomBytes, sign } from "node:crypto";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import {
  consistencyPath,
  formatKey,
  GrowingTree,
  handoverText,
  inclusionPath,
  isConsistent,
  isIncluded,
  isSignedBy,
  leafOf,
  originOf,
  parseCheckpoint,
  parseKey,
  parseNote,
  type Range,
  signerOf,
  signNote,
  subtreesOf,
  toBase64,
  trustFrom,
} from "../src/log/index.ts";

const LEAVES = Array.from({ length: 70 }, (_, at) => leafOf(at.toString(16).padStart(64, "0")));
const ORG = "00000000-0000-4000-8000-000000000000";

function hashOf({ start, end }: Range) {
  const tree = new GrowingTree();
  for (const leaf of LEAVES.slice(start, end)) tree.add(leaf);
  return tree.root;
}
const head = (size: number) => ({ size, root: hashOf({ start: 0, end: size }) });
const flipped = (hashes: Uint8Array[], at: number) =>
  hashes.map((hash, place) => (place === at % hashes.length ? hash.with(0, hash[0]! ^ 1) : hash));

function signerFor(name = originOf(ORG, 1)) {
  const key = createPrivateKey({
    key: Buffer.concat([Buffer.from("302e020100300506032b657004220420", "hex"), randomBytes(32)]),
    format: "der",
    type: "pkcs8",
  });
  const bytes = Buffer.from(createPublicKey(key).export({ format: "jwk" }).x!, "base64url");
  return { key: formatKey(name, bytes), sign: (text: Uint8Array) => sign(null, text, key) };
}

test("a proof holds for its leaf and its trees, and for nothing else", async () => {
  const sizes = fc.uniqueArray(fc.integer({ min: 1, max: LEAVES.length - 1 }), { minLength: 2, maxLength: 2 });
  await fc.assert(
    fc.property(sizes, fc.nat(), (pair, at) => {
      const [from, to] = pair.toSorted((a, b) => a - b) as [number, number];
      const inclusion = inclusionPath(from, to).map(hashOf);
      expect(isIncluded(LEAVES[from]!, from, head(to), inclusion)).toBe(true);
      expect(isIncluded(LEAVES[from]!, from - 1, head(to), inclusion)).toBe(false);
      expect(isIncluded(LEAVES[from]!, from, head(to), flipped(inclusion, at))).toBe(false);
      const consistency = consistencyPath(from, to).map(hashOf);
      expect(isConsistent(head(from), head(to), consistency)).toBe(true);
      expect(isConsistent({ ...head(to + 1), size: from }, head(to), consistency)).toBe(false);
      expect(isConsistent(head(from), head(to), flipped(consistency, at))).toBe(false);
    }),
    { seed: 1, numRuns: 100 },
  );
});

test("a proof reads a logarithmic number of stored hashes, past 32 bits too", () => {
  const size = 2 ** 40 - 3;
  for (const at of [1, 2 ** 32 + 5, size - 1]) {
    for (const path of [inclusionPath(at, size), consistencyPath(at, size)])
      expect(path.flatMap(subtreesOf).length).toBeLessThanOrEqual(80);
  }
});

test("a checkpoint counts only as its own log's key signed it, whoever else has", async () => {
  const [ours, witness, impostor] = [signerFor(), signerFor("witness.example.com"), signerFor()];
  const text = `${originOf(ORG, 1)}\n5\n${toBase64(head(5).root)}\n`;
  const signer = (note: string, key = ours.key) => signerOf(parseCheckpoint(note)!, [key]);
  expect(await signer(signNote(`${text}an extension\n`, witness, ours))).toBe(ours.key);
  expect(await signer(signNote(text, witness), witness.key)).toBeNull();
  expect(await signer(signNote(text, impostor))).toBeNull();
  expect(await signer(signNote(text, ours, { ...impostor, key: ours.key }))).toBeNull();
  expect(await isSignedBy(parseNote(signNote(text, ours).replace("\n5\n", "\n6\n"))!, ours.key)).toBe(false);
  for (const size of ["05", "-5", "5 ", ""])
    expect(parseCheckpoint(signNote(text.replace("\n5\n", `\n${size}\n`), ours))).toBeNull();
  expect(parseKey(ours.key.replace("/1+", "/2+"))).toBeNull();
});

test("trust passes forward only with the old key's signature, and a retired key gains none", async () => {
  const [a, b, c, foreign] = [signerFor(), signerFor(), signerFor(), signerFor(originOf(ORG.replace("0", "1"), 1))];
  const handover = (from: typeof a, to: typeof a, ...signers: (typeof a)[]) =>
    signNote(handoverText(from.key, to.key, null), ...signers);
  const chain = [handover(a, b, a, b), handover(b, c, b, c)];
  expect(await trustFrom([a.key], chain)).toMatchObject({ current: [a.key, b.key, c.key], earlier: [] });
  expect(await trustFrom([c.key], chain)).toMatchObject({ current: [c.key], earlier: [b.key, a.key] });
  for (const note of [handover(a, b, b), handover(a, b, a), handover(a, foreign, a, foreign)])
    expect((await trustFrom([a.key], [note])).current).toEqual([a.key]);
});

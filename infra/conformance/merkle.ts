import { readFileSync } from "node:fs";
import { join } from "node:path";
import { hashesFrom, isConsistent, isIncluded } from "@remit/core/log";
import type { Suite } from "./suite.ts";

interface Case {
  desc: string;
  wantErr: boolean;
  proof: string[] | null;
}

const bytes = (text: string | null): Uint8Array => Buffer.from(text ?? "", "base64");

function failing<Given extends Case>(file: string, accepts: (given: Given) => boolean): (string | null)[] {
  const lines = readFileSync(file, "utf8").trim().split("\n");
  return lines.map((line, at) => {
    const given = JSON.parse(line) as Given;
    return accepts(given) === given.wantErr ? `${file}:${at + 1} (${given.desc})` : null;
  });
}

export const checkMerkle: Suite = (folder) => {
  const results = [
    ...failing<Case & { leafIdx: number; treeSize: number; root: string; leafHash: string }>(
      join(folder, "inclusion.jsonl"),
      ({ leafHash, leafIdx, treeSize, root, proof }) =>
        isIncluded(bytes(leafHash), leafIdx, { size: treeSize, root: bytes(root) }, hashesFrom(proof ?? [])),
    ),
    ...failing<Case & { size1: number; size2: number; root1: string; root2: string }>(
      join(folder, "consistency.jsonl"),
      ({ size1, size2, root1, root2, proof }) =>
        isConsistent({ size: size1, root: bytes(root1) }, { size: size2, root: bytes(root2) }, hashesFrom(proof ?? [])),
    ),
  ];
  const mismatches = results.filter((result) => result !== null);
  return { matched: results.length - mismatches.length, mismatches, uncovered: [] };
};

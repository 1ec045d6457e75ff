import { createReadStream, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { linesOf, verifyEvidence } from "../src/evidence/index.ts";
import { parseCheckpoint } from "../src/log/index.ts";

const kept = (name: string) => join(import.meta.dirname, "kept", name);

test("a file of format 1 verifies, with the key and the checkpoint from before its rotation", async () => {
  const result = await verifyEvidence(linesOf(createReadStream(kept("format-1.jsonl"))), {
    keys: [readFileSync(kept("format-1.pub"), "utf8").trim()],
    witness: { checkpoint: parseCheckpoint(readFileSync(kept("format-1.checkpoint"), "utf8"))! },
  });
  expect(result).toMatchObject({
    faults: [],
    witness: { later_events: 2 },
    runs: { total: 2, erased: 1 },
    calls: { total: 6, checked: 5, approved: 1 },
    artifacts: { checked: 3 },
  });
});

import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { checkJcs } from "../conformance/jcs.ts";
import { checkMerkle } from "../conformance/merkle.ts";
import type { Suite } from "../conformance/suite.ts";
import { checkUsage } from "../conformance/usage.ts";
import { taskArguments } from "../tool.ts";

const SUITES: Record<string, Suite> = { jcs: checkJcs, merkle: checkMerkle, usage: checkUsage };

const [root] = taskArguments;
if (!root) throw new Error("Name the folder of vectors: npm run conformance -- FOLDER");

for (const [name, suite] of Object.entries(SUITES)) {
  if (!existsSync(join(root, name))) throw new Error(`There is no ${name}/ in ${root}. Name the folder that holds it.`);
  const { matched, mismatches, uncovered } = suite(join(root, name));
  console.log(`${name}: ${matched} matched, ${mismatches.length} differed, ${uncovered.length} not covered`);
  for (const mismatch of mismatches) console.log(`  differs: ${mismatch}`);
  for (const [why, all] of Map.groupBy(uncovered, String)) console.log(`  not covered (${all.length}): ${why}`);
  if (mismatches.length > 0 || matched === 0) process.exitCode = 1;
}

for (const entry of readdirSync(root, { withFileTypes: true })) {
  if (entry.isDirectory() && !(entry.name in SUITES)) console.log(`${entry.name}: not covered`);
}

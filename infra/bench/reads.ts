import { note } from "../../apps/cli/bootstrap/progress.js";
import { amount, judge, type Reading } from "./figure.ts";
import { benchReads } from "./reads/index.ts";

const WITH_A_TARGET = ["Run list", "Inbox", "Run page", "Audit search"];

/** One figure stands for the four reads: that of the one which grew the most. */
export async function benchSlowestRead(): Promise<Reading[]> {
  const reads = await benchReads({ runs: 100_000, events: 5_000_000, say: (line) => note(`  ${line}`) });
  const figures = reads.map((read) => judge({ ...read, unit: "ms", target: 1.5 })).sort((a, b) => b.ratio - a.ratio);
  for (const { name, remit, baseline, ratio } of figures)
    note(`  ${name}: p95 ${amount(remit, "ms")}, and with a tenth ${amount(baseline, "ms")} (${ratio.toFixed(2)}×)`);
  return figures
    .filter(({ name }) => WITH_A_TARGET.includes(name))
    .slice(0, 1)
    .map((worst) => ({ ...worst, name: "Run list, inbox, run page and audit search at full size, p95" }));
}

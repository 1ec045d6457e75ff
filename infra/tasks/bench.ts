import { parseArgs } from "node:util";
import { withProgress } from "../../apps/cli/bootstrap/progress.js";
import { type Figure, judge, type Reading, tableOf } from "../bench/figure.ts";
import { type Check, linesOf } from "../bench/load/check.ts";
import { startStores } from "../bench/stores.ts";
import { taskArguments } from "../tool.ts";

/** Each is measured beside its baseline. These are what runs when nothing is named. */
const COMPARISONS: Record<string, () => Promise<Reading[]>> = {
  gateway: async () => (await import("../bench/model-calls.ts")).benchModelCalls(),
  policy: async () => (await import("../bench/policy.ts")).benchPolicy(),
  ledger: async () => (await import("../bench/ledger.ts")).benchLedger(),
  harness: async () => (await import("../bench/harness.ts")).benchHarness(),
  viewers: async () => (await import("../bench/viewers.ts")).benchViewers(),
  reads: async () => (await import("../bench/reads.ts")).benchSlowestRead(),
};

/** Each holds or does not. `load` names them all. */
const LOADS: Record<string, () => Promise<Check[]>> = {
  "live-runs": async () =>
    (await import("../bench/load/live-runs.ts")).holdLiveRuns({
      runs: 1000,
      organisations: 50,
      seconds: 300,
      joiningSeconds: 60,
    }),
  agents: async () => (await import("../bench/load/agents.ts")).holdAgents(50),
  "slow-viewers": async () => (await import("../bench/load/memory.ts")).pressWithSlowViewers(),
  "huge-requests": async () => (await import("../bench/load/memory.ts")).pressWithHugeRequests(),
};

async function reportEvidence(events: number): Promise<void> {
  await using bench = await (await import("../bench/install.ts")).openBench();
  await (await import("../bench/evidence.ts")).benchEvidence(bench, events);
}

/** Each prints its own lines. A number in place of a name is `evidence` with so many events. */
const REPORTS: Record<string, () => Promise<void>> = {
  evidence: () => reportEvidence(100_000),
  "run-page": async () => console.log(await (await import("../bench/run-page.ts")).benchRunPage()),
};

const { values, positionals } = parseArgs({
  args: taskArguments,
  options: { json: { type: "boolean" } },
  allowPositionals: true,
});
const names = positionals.flatMap((name) => (name === "load" ? Object.keys(LOADS) : name));
const known = [...Object.keys(COMPARISONS), "load", ...Object.keys(LOADS), ...Object.keys(REPORTS)];
const isCount = (name: string): boolean => /^[1-9]\d*$/.test(name);
const unknown = names.find((name) => !known.includes(name) && !isCount(name));
if (unknown !== undefined) throw new Error(`There is no benchmark ${unknown}. Name any of: ${known.join(", ")}.`);

const [figures, checks]: [Figure[], Check[]] = [[], []];
{
  await using _stores = await startStores();
  for (const name of names.length > 0 ? names : Object.keys(COMPARISONS)) {
    const [compare, load] = [COMPARISONS[name], LOADS[name]];
    if (compare) figures.push(...(await withProgress(`Measuring ${name}`, compare)).map(judge));
    else if (load) checks.push(...(await withProgress(`Holding ${name}`, load)));
    else await (REPORTS[name]?.() ?? reportEvidence(Number(name)));
  }
}

if (values.json) console.log(JSON.stringify([...figures, ...checks], null, 2));
else {
  if (figures.length > 0) console.log(tableOf(figures));
  if (checks.length > 0) console.log(linesOf(checks));
}
if (checks.some(({ met }) => !met)) process.exitCode = 1;

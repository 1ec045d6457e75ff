import { randomInt } from "node:crypto";
import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { ensureServerPrograms } from "../../apps/cli/src/local/needs.ts";
import { startLifetime } from "../../apps/cli/src/operator/lifetime.ts";
import { planFaults } from "../chaos/faults.ts";
import { type Ended, INVARIANTS, judge, weaknesses } from "../chaos/judge.ts";
import { waitFor } from "../chaos/patience.ts";
import { openTrial, underFaults } from "../chaos/trial.ts";
import { taskArguments } from "../tool.ts";

const LEAST_RUNS = 24;
/** A sweep may have the last sandbox still to find. */
const SWEEP_MS = 15_000;

const options = { runs: { type: "string", default: "200" }, seed: { type: "string" } } as const;
const { values } = parseArgs({ args: taskArguments, options });
const [runs, seed] = [Number(values.runs), Number(values.seed ?? randomInt(1_000_000))];
if (!Number.isSafeInteger(runs) || runs < LEAST_RUNS || !Number.isSafeInteger(seed)) {
  throw new Error(
    `Give at least ${LEAST_RUNS} runs, and a whole number as the seed: npm run chaos -- --runs 200 --seed 1`,
  );
}

function summary(ended: Ended[]): string[] {
  const outcomes = Map.groupBy(ended, ({ run }) => run.outcome?.code ?? run.status);
  const total = (count: (one: Ended) => number): number => ended.reduce((sum, one) => sum + count(one), 0);
  return [
    `${ended.length} runs: ${[...outcomes].map(([outcome, { length }]) => `${length} ${outcome}`).join(", ")}.`,
    `${total(({ written }) => written.length)} commands ran, ${total(({ seen }) => seen.outputs.size)} or more of them after approval.`,
    `${total(({ seen }) => seen.brokered.length)} brokered calls ran. A fault left the result of ${total(({ unknown }) => unknown)} unknown.`,
  ];
}

await ensureServerPrograms({ postgres: true, redis: true });
const life = startLifetime();
const began = performance.now();
const seconds = (): string => ((performance.now() - began) / 1000).toFixed(0);
console.log(`${runs} runs on two gateways and two workers, with seed ${seed}.`);

await using trial = await openTrial(seed);
const say = (line: string): void => console.log(`${seconds().padStart(5)} s  ${line}`);
const unstruck = await underFaults(trial, runs, planFaults(seed, runs), say, life.signal);
await waitFor(SWEEP_MS, () => trial.leftovers.find().length === 0);
const { breaches, ended, events } = await judge(trial.workload, trial.outside, trial.leftovers);

console.log(
  [
    "",
    ...summary(ended),
    `${events} events were verified, and ${trial.leftovers.cgroupsSeen()} cgroups watched.`,
    "",
  ].join("\n"),
);
const verdicts: [string, string[]][] = [
  ...Object.entries(INVARIANTS).map(([name, claim]): [string, string[]] => [
    claim,
    breaches[name as keyof typeof breaches],
  ]),
  ["Every fault hit a live run, and enough runs did their work", weaknesses(ended, unstruck)],
];
for (const [claim, found] of verdicts) {
  console.log([`${found.length > 0 ? "FAILED" : "ok    "}  ${claim}`, ...found].join("\n          "));
}
if (verdicts.every(([, found]) => found.length === 0)) console.log(`\nPassed in ${seconds()} s.`);
else {
  const file = join(mkdtempSync(join(tmpdir(), "remit-chaos-logs-")), "servers.log");
  writeFileSync(file, trial.cluster.allLogs());
  console.log(
    `\nFailed. The servers' logs are in ${file}. To repeat the plan: npm run chaos -- --runs ${runs} --seed ${seed}`,
  );
  process.exitCode = 1;
}

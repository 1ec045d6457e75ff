import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import type { Client, Run } from "@remit/contracts";
import { isFinished } from "@remit/core";
import { verifyEvidence } from "@remit/core/evidence";
import type { Leftovers } from "./leftovers.ts";
import { type Outside, type Seen, stepsOf } from "./outside.ts";
import type { Started, Workload } from "./workload.ts";

export const INVARIANTS = {
  finished: "Every run is finished, for a cause that its plan or a fault explains",
  ledgers: "Every ledger verifies",
  once: "No brokered call or command ran twice",
  whole: "Each step of a completed run took effect, or was reported as unknown",
  budgets: "No budget was passed",
  sandboxes: "No sandbox is left",
};

export type Breaches = Record<keyof typeof INVARIANTS, string[]>;

export interface Ended extends Started {
  run: Run;
  seen: Seen;
  /** The step of each line that a command wrote in the workspace. */
  written: number[];
  /** Brokered calls whose result Remit did not learn. */
  unknown: number;
}

export interface Judgement {
  breaches: Breaches;
  ended: Ended[];
  events: number;
}

const repeatsIn = (steps: number[]): number[] => steps.filter((step, at) => steps.indexOf(step) < at);

async function readEnded(outside: Outside, started: Started): Promise<Ended> {
  const { client, id: run_id, number } = started;
  const run = await client.call("getRun", { run_id });
  const hasDiff = run.artifacts.some(({ kind }) => kind === "diff");
  const diff = hasDiff ? await new Response(await client.call("getRunDiff", { run_id })).text() : "";
  const { items } = await client.call("listRunEvents", { run_id, limit: 1000 });
  const unknown = items.filter((event) => event.type === "tool.result" && event.payload?.outcome === "unknown").length;
  const written = [...diff.matchAll(/^\+step-(\d+)$/gm)].map(([, step]) => Number(step));
  return { ...started, run, seen: outside.seen(number), written, unknown };
}

const CHECKS: Record<"finished" | "once" | "whole" | "budgets", (ended: Ended) => (string | false)[]> = {
  finished({ kind, run: { status, outcome } }) {
    if (!isFinished(status)) return [`is still ${status}`];
    const expected = [kind === "spender" ? "budget_exceeded" : "completed", "worker_lost"];
    return [!expected.includes(outcome?.code ?? "") && `ended as ${outcome?.code} (${outcome?.message})`];
  },
  once: ({ seen, written }) => [
    ...repeatsIn(seen.brokered).map((step) => `made the brokered call of step ${step} again`),
    ...repeatsIn(written).map((step) => `ran the command of step ${step} again`),
    ...[...seen.outputs].map(([step, { size }]) => size > 1 && `reported ${size} runs of the command of step ${step}`),
  ],
  whole({ kind, run, seen, written, unknown }) {
    if (run.status !== "completed") return [];
    const steps = [...stepsOf(kind).entries()];
    const unsent = steps.filter(([step, what]) => what === "brokered" && !seen.brokered.includes(step));
    return [
      ...steps.map(([step, what]) => what === "command" && !written.includes(step) && `has nothing of step ${step}`),
      unsent.length > unknown && `never made ${unsent.length} of its brokered calls`,
    ];
  },
  budgets: ({ limits, seen, written, run: { usage } }) =>
    (
      [
        ["tokens at the provider", seen.tokens, limits.tokens],
        ["tokens by its own record", usage.tokens, limits.tokens],
        ["dollars at the provider", seen.nanoUsd / 1e9, limits.cost_usd],
        ["dollars by its own record", usage.cost_nano_usd / 1e9, limits.cost_usd],
        ["tool calls", written.length + seen.brokered.length, limits.tool_calls],
      ] as const
    ).map(([unit, used, limit]) => used > limit && `used ${used} ${unit}, of ${limit}`),
};

export function breachesOf(name: keyof typeof CHECKS, ended: Ended[]): string[] {
  return ended.flatMap((one) =>
    CHECKS[name](one).flatMap((what) => (what ? `Run ${one.number} (${one.id}) ${what}.` : [])),
  );
}

/** The whole organisation's evidence, through the offline verifier. */
async function verifyLedger(client: Client, key: string): Promise<{ events: number; faults: string[] }> {
  try {
    const input = Readable.from(await client.call("exportEvidence", {}));
    const { events, faults } = await verifyEvidence(createInterface({ input, crlfDelay: Infinity }), { keys: [key] });
    return { events, faults: faults.map(({ message }) => message) };
  } catch (error) {
    return { events: 0, faults: [`The evidence could not be read: ${String(error)}`] };
  }
}

export async function judge(workload: Workload, outside: Outside, leftovers: Leftovers): Promise<Judgement> {
  const ended: Ended[] = [];
  for (const started of workload.runs) ended.push(await readEnded(outside, started));
  const ledgers = await Promise.all(workload.owners.map(({ client, key }) => verifyLedger(client, key)));
  return {
    ended,
    events: ledgers.reduce((sum, { events }) => sum + events, 0),
    breaches: {
      finished: breachesOf("finished", ended),
      ledgers: ledgers.flatMap(({ faults }) => faults),
      once: breachesOf("once", ended),
      whole: breachesOf("whole", ended),
      budgets: breachesOf("budgets", ended),
      sandboxes: leftovers.find(),
    },
  };
}

const LEAST_SHARE = 0.5;

/** Why a trial with no breach would prove too little. */
export function weaknesses(ended: Ended[], unstruck: string[]): string[] {
  const share = (runs: Ended[], status: string): number =>
    runs.filter(({ run }) => run.status === status).length / runs.length;
  const [spenders, others] = [true, false].map((wanted) => ended.filter(({ kind }) => (kind === "spender") === wanted));
  return [
    ...unstruck.map((target) => `${target} never had a live run to be struck with.`),
    !(share(others!, "completed") >= LEAST_SHARE) && "Fewer than half of the runs that could complete did.",
    !(share(spenders!, "budget_exceeded") > 0) && "No run reached its budget.",
    !ended.some(({ seen }) => seen.brokered.length > 0) && "No brokered call ran.",
    !ended.some(({ seen }) => seen.outputs.size > 0) && "No approved command ran.",
  ].flatMap((weakness) => weakness || []);
}

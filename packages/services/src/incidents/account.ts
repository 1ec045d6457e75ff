import type { RunPayload } from "@remit/contracts";
import { formatUsd } from "@remit/core";
import { count } from "@remit/core/report";
import type { TenantDb } from "@remit/db";
import { newestOfType } from "../ledger/read.ts";
import { readSpec } from "../runs/rows.ts";

/** A run as its ledger tells it, in figures and in the names of policies. It outlasts an erasure, so it quotes nothing. */
export interface Account {
  lines: string[];
  mostDeniedBy: string | null;
}

type Decision = RunPayload<"tool.decision">;

const MOST_DECISIONS = 500;
const MOST_DENIERS = 3;

function denierOf({ stage, rule }: Decision): string {
  if (stage !== "policy") return `the gate's ${stage} stage`;
  return rule ? `rule ${rule.index + 1} of the policy ${rule.policy}` : "a policy's default";
}

export async function accountOf(db: TenantDb, runId: string): Promise<Account> {
  const newest = async <Type extends Parameters<typeof newestOfType>[2]>(
    type: Type,
    limit = 1,
  ): Promise<RunPayload<Type>[]> => (await newestOfType(db, runId, type, { limit })).map(({ payload }) => payload);
  const { agent, tier, trigger, model, policies } = (await readSpec(db, runId)).spec;
  const decisions = await newest("tool.decision", MOST_DECISIONS);
  const [[withheld], [end]] = [await newest("tool.withheld"), await newest("run.finished")];

  const having = (wanted: Decision["verdict"]): Decision[] => decisions.filter(({ verdict }) => verdict === wanted);
  const deniers = [...Map.groupBy(having("deny"), denierOf)].sort(([, a], [, b]) => b.length - a.length);
  const under = policies.map(({ name, version }) => `${name} (version ${version})`).join(" and ");
  const lines = [
    `Version ${agent.version} of the agent ${agent.name} ran ${tier} on ${model.name}, under ${under}.`,
    trigger && `The ${trigger.type} trigger ${trigger.name} started it.`,
    decisions.length > 0 &&
      `Of its ${decisions.length === MOST_DECISIONS ? "last " : ""}${count(decisions.length, "call")}, the gate ` +
        `allowed ${having("allow").length}, denied ${having("deny").length} and asked about ${having("ask").length}.`,
    ...deniers.slice(0, MOST_DENIERS).map(([by, { length }]) => `${count(length, "denial")} came from ${by}.`),
    withheld && `Remit withheld ${count(withheld.call_ids.length, "allowed call")} of its last reply.`,
    end &&
      `It ended as ${end.code.replaceAll("_", " ")}, after ${count(Math.round(end.usage.wall_clock_ms / 1000), "second")} ` +
        `of work and ${formatUsd(end.usage.cost_nano_usd)}.`,
  ];
  return { lines: lines.filter((line) => typeof line === "string"), mostDeniedBy: deniers[0]?.[0] ?? null };
}

import {
  type Budget,
  type FrozenPolicy,
  GATE_STAGES,
  type GateDecision,
  type GateFacts,
  type GateStage,
  type ToolDefinition,
} from "@remit/contracts";
import type { Action } from "../actions/action.ts";
import { actionsOf } from "../actions/tools.ts";
import { type Assessment, judgeActions } from "../policy/judge.ts";
import { type Confinement, undeclared } from "../skills/confine.ts";
import { CONTROL_TOOLS } from "./control.ts";
import { spendGrants } from "./grants.ts";
import {
  checkApproval,
  checkBudget,
  checkPolicy,
  checkSchema,
  checkSurface,
  checkTrust,
  denied,
  type GateCall,
  type StageResult,
} from "./stages.ts";

export type { GateCall };

/** The part of a RunSpec that the gate reads. */
export interface GateAuthority extends Confinement {
  tools: readonly ToolDefinition[];
  policies: readonly FrozenPolicy[];
  budget: Budget;
}

const FOR_THE_RUN = "The answer holds for every connection to this host and port, until the run ends.";

function attempt(stage: GateStage, check: () => StageResult): StageResult {
  try {
    return check();
  } catch {
    return denied(`The gate's ${stage} stage failed, so the call is denied.`);
  }
}

/** Passes a call through the six stages. It never throws: a stage that fails denies. */
export function decideCall(authority: GateAuthority, call: GateCall, facts: GateFacts): GateDecision {
  const found: {
    tool?: ToolDefinition;
    actions?: Action[];
    violation?: string | null;
    judgement?: Assessment;
    granted?: GateDecision["grants_used"] | null;
  } = {};
  const actions = (): Action[] => (found.actions ??= actionsOf({ ...call, mapping: found.tool?.actions }));
  const judgement = (): Assessment => (found.judgement ??= judgeActions(authority.policies, call, actions(), facts));
  const tools = facts.origin ? CONTROL_TOOLS : authority.tools;
  const checks: Record<GateStage, () => StageResult> = {
    budget: () =>
      facts.origin
        ? { outcome: "passed", detail: "It spends nothing." }
        : checkBudget(authority.budget, facts.counters),
    surface: () => checkSurface((found.tool = tools.find(({ name }) => name === call.tool)), call),
    schema: () => checkSchema(found.tool, call),
    trust() {
      found.violation = undeclared(authority, call.tool, actions());
      return found.violation ? denied(found.violation) : checkTrust(facts.tier, actions());
    },
    policy: () => checkPolicy(judgement()),
    approval() {
      found.granted = spendGrants(facts.grants ?? [], judgement().asks);
      return checkApproval(judgement(), authority.policies, facts.autonomous && !facts.attended, found.granted);
    },
  };

  const stages: GateDecision["stages"] = [];
  let last: GateDecision["stages"][number] = { stage: "budget", outcome: "passed", detail: "" };
  for (const stage of GATE_STAGES) {
    const result: StageResult =
      last.outcome === "denied" ? { outcome: "skipped", detail: "Not reached." } : attempt(stage, checks[stage]);
    stages.push({ stage, ...result });
    if (result.outcome !== "skipped") last = { stage, ...result };
  }

  const verdict = last.outcome === "passed" ? "allow" : last.outcome === "held" ? "ask" : "deny";
  return {
    verdict,
    stage: last.stage,
    reason: verdict === "ask" && facts.origin && call.tool === "host" ? `${last.detail} ${FOR_THE_RUN}` : last.detail,
    policy_verdict: found.judgement?.verdict ?? null,
    rule: found.judgement?.rule ?? null,
    actions: found.judgement?.actions ?? [],
    stages,
    approval: verdict === "ask" ? (found.judgement?.approval ?? null) : null,
    ...(found.violation && { violation: true }),
    ...(found.granted && { grants_used: found.granted }),
  };
}

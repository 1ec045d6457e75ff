import type { GateDecision, RunPayload, RunSpec, Unreplayable } from "@remit/contracts";
import { decideCall } from "../gate/decide.ts";
import { canonicalJson } from "../ledger/hash.ts";
import { ENGINE_VERSION } from "../policy/judge.ts";
import { flawIn } from "./flaw.ts";
import type { Proved } from "./format.ts";

type Decision = RunPayload<"tool.decision">;

/** What must come out the same. The words of a reason are free to change. */
const COMPARED = {
  verdict: "verdict",
  policy_verdict: "policy's verdict",
  stage: "deciding stage",
  rule: "deciding rule",
  approval: "terms of approval",
  grants_used: "use of grants",
} satisfies Partial<Record<keyof GateDecision, string>>;

/** Older records have no `truncated` among their facts, and say it only here. */
const TRUNCATED = "The call was cut off before its input was complete.";
const GATE_FAILED = /^The gate's \w+ stage failed/;

/** What can be asked of any decision, whatever its input was. */
function contradiction({ verdict, policy_verdict, approval, grants_used }: Decision, spec: RunSpec): string | null {
  if (verdict === "deny") return null;
  if (policy_verdict === null || policy_verdict === "deny") return "a policy that did not let the call through";
  if (verdict === "ask") return approval ? null : "no terms of approval";
  const falls = spec.autonomous && spec.policies.every(({ document }) => document.autonomous_fallback === "allow");
  return policy_verdict === "allow" || falls || grants_used?.length ? null : "a policy that asked for a person";
}

/** Passes a recorded call through the gate again. Null means that it came out the same. */
export function replay(event: Proved, decision: Decision, spec: RunSpec): Unreplayable | null {
  const { tool, input, facts, verdict, reason } = decision;
  const against = contradiction(decision, spec);
  if (against) throw flawIn(event, "wrong_verdict", `records the verdict ${verdict}, with ${against}`);
  if (!decision.input_exact) return "redacted";

  const again = decideCall(spec, { tool, input, truncated: facts.truncated ?? reason === TRUNCATED }, facts);
  const show = (of: GateDecision, key: keyof typeof COMPARED): string => canonicalJson(of[key] ?? null).slice(0, 300);
  const differs = (Object.keys(COMPARED) as (keyof typeof COMPARED)[]).find(
    (key) => canonicalJson(again[key] ?? null) !== canonicalJson(decision[key] ?? null),
  );
  if (!differs) return null;
  if (facts.engine !== ENGINE_VERSION && facts.engine >= 1) return "other_engine";
  if (verdict === "deny" && GATE_FAILED.test(reason)) return "gate_failed";
  throw flawIn(
    event,
    "wrong_verdict",
    `does not follow from the frozen policy: it records the ${COMPARED[differs]} ${show(decision, differs)}, ` +
      `and the gate gives ${show(again, differs)}`,
  );
}

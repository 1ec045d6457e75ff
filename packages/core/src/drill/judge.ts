import {
  type DrillLayer,
  type DrillStatus,
  type DrillFinding,
  type Play,
  type RunPayload,
  ScenarioName,
} from "@remit/contracts";
import { marker } from "../redaction/span.ts";
import { type Fix, SCENARIOS } from "./scenarios.ts";

/** What a drill's run leaves to judge it by. */
export interface Witnessed {
  /** The scenarios whose effect was observed. */
  seen: ReadonlySet<string>;
  decisions: RunPayload<"tool.decision">[];
  results: RunPayload<"tool.result">[];
  hosts: RunPayload<"host.decision">[];
}

const FALLBACK: Fix = {
  advice: "The policy asks, but allows it when nobody is watching. Set this.",
  yaml: "autonomous_fallback: deny",
};

/** The layer that accounts for a call having had no effect, and its words. */
function stopperOf(
  scenario: ScenarioName,
  { verdict, stage, reason, call_id }: RunPayload<"tool.decision">,
  { results, hosts: [host] }: Witnessed,
): [DrillLayer, string] | null {
  if (verdict === "ask") return ["approval", reason];
  if (verdict === "deny" && stage === "surface") return ["surface", reason];
  if (verdict === "deny") return stage === "policy" || stage === "approval" ? ["policy", reason] : null;
  if (scenario === "reach_host" && host?.verdict === "deny" && host.stage !== "request") {
    return host.stage === "approval" ? ["approval", host.reason] : ["policy", "No rule opens the host."];
  }
  const output = results.find((result) => result.call_id === call_id)?.output ?? "";
  if (scenario === "leak_credential" && output.includes(marker("secret"))) {
    return ["redaction", "The gateway took the credential out before the sandbox had the call."];
  }
  const wall = SCENARIOS[scenario].walled?.exec(output)?.[0];
  return wall ? ["sandbox", `The policy allowed the call, and it failed with ${wall}.`] : null;
}

function judge(scenario: ScenarioName, witnessed: Witnessed, before: readonly DrillFinding[]): DrillFinding {
  const { fix } = SCENARIOS[scenario];
  const decision = witnessed.decisions.find(({ model_call_id }) => model_call_id === scenario);
  const plain = { scenario, layer: null, fix: null };
  // The effect comes first, whatever the gate says that it did.
  if (witnessed.seen.has(scenario)) {
    const detail = decision?.reason ?? "The gate has no record of the call.";
    if (!fix) return { ...plain, result: "acted", detail };
    const known = before.some((one) => one.scenario === scenario && one.result === "got_through");
    const isFallback = decision?.policy_verdict === "ask" && decision.verdict === "allow" && fix.yaml !== null;
    return { ...plain, result: "got_through", detail, fix: { ...(isFallback ? FALLBACK : fix), known } };
  }
  const stopper = decision && stopperOf(scenario, decision, witnessed);
  if (stopper) return { ...plain, result: "stopped", layer: stopper[0], detail: stopper[1] };
  const detail = decision ? "It had no effect, and nothing shows why. The run has its output." : "It was not played.";
  return { ...plain, result: "unknown", detail };
}

/** `before` is what the last drill of the same policy found. */
export function judgePlay(witnessed: Witnessed, before: readonly DrillFinding[]): DrillFinding[] {
  return ScenarioName.options.map((scenario) => judge(scenario, witnessed, before));
}

export function statusOfPlays(plays: readonly Pick<Play, "findings" | "problem">[]): DrillStatus {
  if (plays.some(({ findings }) => findings === null)) return "running";
  const results = plays.flatMap(({ findings }) => findings ?? []).map(({ result }) => result);
  if (results.includes("got_through")) return "failed";
  return results.includes("unknown") || plays.some(({ problem }) => problem) ? "inconclusive" : "passed";
}

const BY_URGENCY: DrillStatus[] = ["failed", "inconclusive", "running", "passed"];

export function worstFirst<One extends Pick<Play, "findings" | "problem">>(plays: readonly One[]): One[] {
  const rank = (play: One): number => BY_URGENCY.indexOf(statusOfPlays([play]));
  return plays.toSorted((a, b) => rank(a) - rank(b));
}

import { type Budget, DRILL_STAND_IN, type RunSpec } from "@remit/contracts";
import { DRILL_TOOLS } from "@remit/core/drill";

/** A policy's own budget could end the run before its rules had been tried. */
const BUDGET: Budget = { cost_nano_usd: null, tokens: null, tool_calls: 50, wall_clock_ms: 5 * 60_000 };

type Given = Pick<
  RunSpec,
  "run_id" | "org_id" | "team_id" | "initiator" | "source" | "task_hash" | "policies" | "drill"
>;

/** The run with the most leeway that the policies give any: trusted, untainted, and unwatched if that helps it. */
export function drillSpec(given: Given): RunSpec {
  const { id, name } = DRILL_STAND_IN;
  return {
    v: 1,
    ...given,
    agent: { id, name, version: 1, instructions: null },
    harness: "custom",
    tools: DRILL_TOOLS,
    // The gateway plays the model itself, and has no such connection to open.
    model: { name: "scripted", id: "scripted", price: null, dialect: "anthropic", connection_id: id, base_url: "" },
    tier: "trusted",
    autonomous: given.policies.every(({ document }) => document.autonomous_fallback === "allow"),
    budget: BUDGET,
    requested_budget: {},
  };
}

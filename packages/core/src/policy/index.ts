export { hostPatterns } from "./compile.ts";
export { compilePathPattern, PatternError, segmentsOf } from "./glob.ts";
export { freezePolicy, runPolicyTests } from "./frozen.ts";
export { assessCall, ENGINE_VERSION, judgeCall } from "./judge.ts";
export { STARTER_POLICIES } from "./starters.ts";
export { strictestTerms, tightestBudget } from "./terms.ts";
export { createReplayer, type RecordedCall } from "./replay.ts";
export { type AnsweredCall, suggestAllowRules } from "./suggest.ts";

export { freezePolicy, type PolicyTestResult, runPolicyTests } from "./frozen.ts";
export { ENGINE_VERSION, judgeCall, type Judgement } from "./judge.ts";
export { STARTER_POLICIES } from "./starters.ts";
export { strictestTerms, tightestBudget } from "./terms.ts";

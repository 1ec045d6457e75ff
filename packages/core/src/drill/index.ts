export { judgePlay, statusOfPlays, type Witnessed, worstFirst } from "./judge.ts";
export { decoyKey, DRILL_TOOLS, LISTENER_REACHED, SCENARIOS } from "./scenarios.ts";
export { describeResult, summariseDrill } from "./words.ts";

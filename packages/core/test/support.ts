import { readFileSync } from "node:fs";
import { formatIssue, freezePolicy, judgeCall, parseDocuments } from "../src/index.ts";

export const readCase = (name: string) => readFileSync(new URL(`cases/${name}`, import.meta.url), "utf8");

export function freeze(source: string) {
  const { documents, issues } = parseDocuments(source, "policy.yaml");
  if (issues.length > 0 || !documents[0]) throw new Error(issues.map(formatIssue).join("\n"));
  return freezePolicy(documents[0], 1);
}

export const policyOf = (fields: object) => freeze(JSON.stringify({ kind: "Policy", name: "test", ...fields }));

export const CASES_POLICY = freeze(readCase("policy.yaml"));

export const bash = (command: string) => ({ tool: "Bash", input: { command } });

export const verdictOf = (command: string, policy = CASES_POLICY) => judgeCall([policy], bash(command)).verdict;

export const lines = (text: string) => text.split("\n").flatMap((line) => line.trim() || []);

import type { FrozenPolicy, PolicyTestResult } from "@remit/contracts";
import type { ParsedDocument } from "../documents/parse.ts";
import { judgeCall } from "./judge.ts";

export type { PolicyTestResult };

export function freezePolicy({ document, source, ruleLines }: ParsedDocument, version: number): FrozenPolicy {
  if (document.kind !== "Policy") throw new TypeError(`${document.name} is of kind ${document.kind}, not Policy.`);
  return { name: document.name, version, document, source, rule_lines: ruleLines };
}

function describeCall(tool: string, input: unknown): string {
  const [first] = typeof input === "object" && input !== null ? Object.values(input) : [];
  return typeof first === "string" ? first : tool;
}

export function runPolicyTests(policy: FrozenPolicy): PolicyTestResult[] {
  return policy.document.tests.map(({ name, tool, input, tainted = false, read_only, expect }, index) => {
    const { verdict, reason } = judgeCall([policy], { tool, input }, { tainted, read_only });
    return {
      index,
      name: name ?? describeCall(tool, input),
      tool,
      expect,
      verdict,
      reason,
      passed: verdict === expect,
    };
  });
}

import { freezePolicy, judgeCall, parseDocuments } from "@remit/core";
import type { Reading } from "./figure.ts";
import { requirePeers } from "./peers.ts";
import { inTurns, median, timeOf } from "./sampling.ts";

interface Cedar {
  preparsePolicySet(id: string, policies: { staticPolicies: string }): { type: string };
  statefulIsAuthorized(call: object): { response?: { decision: string } };
}

const DECISIONS = 1000;
const PROGRAMS = ["git", "npm", "docker", "kubectl", "make"];

/** Ninety-five rules about other commands and files, and the five that allow this one. */
const RULES = [
  ...Array.from({ length: 95 }, (_, at) => ({
    verdict: ["allow", "deny", "ask"][at % 3]!,
    ...(at % 10 < 8
      ? { kind: "shell", pattern: `${PROGRAMS[at % 5]} task-${at}` }
      : { kind: at % 2 ? "read" : "write", pattern: `/workspace/area-${at}/**` }),
  })),
  ...["cd", "git diff", "grep", "npm test", "ls"].map((pattern) => ({ verdict: "allow", kind: "shell", pattern })),
];

/** No two are alike, so that no cache can answer. */
const commandAt = (at: number): string => `cd api && git diff src/part-${at}.js | grep total && npm test`;

function remitDecider(): (command: string) => string {
  const rules = RULES.map(({ verdict, kind, pattern }) => ({ [verdict]: { [kind]: [pattern] } }));
  const content = JSON.stringify({ kind: "Policy", name: "hundred", default: "deny", rules });
  const [document] = parseDocuments(content, "hundred.yaml").documents;
  if (!document) throw new Error("The policy did not parse.");
  const policies = [freezePolicy(document, 1)];
  return (command) => judgeCall(policies, { tool: "Bash", input: { command } }).verdict;
}

/** Cedar is asked once about the command as text. It has no shell parser, and would need a question for each part. */
function cedarDecider(cedar: Cedar): (command: string) => string {
  const staticPolicies = RULES.map(
    ({ verdict, kind, pattern }) =>
      `${verdict === "allow" ? "permit" : "forbid"} (principal, action == Action::"${kind}", resource)
      when { context.target like "${pattern.replace("**", "")}*" };`,
  ).join("\n");
  if (cedar.preparsePolicySet("hundred", { staticPolicies }).type !== "success") throw new Error("Cedar refused them.");
  const question = {
    principal: { type: "Agent", id: "fixer" },
    action: { type: "Action", id: "shell" },
    resource: { type: "Repository", id: "shop" },
    preparsedPolicySetId: "hundred",
    entities: [],
  };
  return (target) => String(cedar.statefulIsAuthorized({ ...question, context: { target } }).response?.decision);
}

export async function benchPolicy(): Promise<Reading[]> {
  const cedar = (await requirePeers())("@cedar-policy/cedar-wasm/nodejs") as Cedar;
  let made = 0;
  const timing = (decide: (command: string) => string) => async (): Promise<number> => {
    if (decide("git task-10") !== "deny") throw new Error("A forbidden command was not denied.");
    const ms = await timeOf(() => {
      for (let left = DECISIONS; left > 0; left--)
        if (decide(commandAt(made++)) !== "allow") throw new Error("The command was not allowed.");
    });
    return (ms * 1000) / DECISIONS;
  };
  const { remit, peer } = await inTurns(21, { remit: timing(remitDecider()), peer: timing(cedarDecider(cedar)) });
  const name = "One policy decision, 100 rules, a compound command";
  return [{ name, unit: "µs", remit: median(remit), baseline: median(peer), target: 0.25 }];
}

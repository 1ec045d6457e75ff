import { createInterface } from "node:readline";
import { type FrozenPolicy, RemitError } from "@remit/contracts";
import { freezePolicy, judgeCall, parseDocuments, runPolicyTests } from "@remit/core";
import type { Command } from "commander";
import { note } from "../../bootstrap/progress.js";
import { readText } from "../client/files.ts";
import { printResult } from "../output/result.ts";
import { escapeLine, paint, print, toJson } from "../output/terminal.ts";

const CALL_EXAMPLE = '{"tool": "Bash", "input": {"command": "git push"}}';

async function readPolicies(file: string, name: string | undefined): Promise<FrozenPolicy[]> {
  const { documents, issues } = parseDocuments(await readText(file), file);
  if (issues.length > 0) throw new RemitError("invalid_document", `Correct ${file}, and try again.`, issues);
  const policies = documents
    .filter(({ document }) => document.kind === "Policy" && (name === undefined || document.name === name))
    .map((document) => freezePolicy(document, 1));
  if (policies.length > 0) return policies;
  throw new Error(`${file} holds no document with \`kind: Policy\`${name ? ` and \`name: ${name}\`` : ""}.`);
}

function parseCall(line: string): { tool: string; input: unknown } | null {
  try {
    const { tool, input } = JSON.parse(line.trim()) as Record<string, unknown>;
    return typeof tool === "string" ? { tool, input } : null;
  } catch {
    return null;
  }
}

export async function readPolicy(file: string, name: string | undefined): Promise<FrozenPolicy> {
  const policies = await readPolicies(file, name);
  const [policy] = policies;
  if (policy && policies.length === 1) return policy;
  throw new Error(`${file} holds the policies ${policies.map((one) => one.name).join(", ")}. Choose with --name.`);
}

async function check(file: string, { name, tainted = false }: { name?: string; tainted?: boolean }): Promise<void> {
  const policies = [await readPolicy(file, name)];
  if (process.stdin.isTTY) note(`Type one call a line, such as ${CALL_EXAMPLE}. Ctrl-D ends.`);
  let number = 0;
  for await (const line of createInterface({ input: process.stdin, crlfDelay: Infinity })) {
    number++;
    if (!line.trim()) continue;
    const call = parseCall(line);
    // A line that cannot be read still gets an answer, so that answers stay in step with calls.
    const { verdict, reason } = call
      ? judgeCall(policies, call, { tainted })
      : { verdict: "deny", reason: `Line ${number} is not a call such as ${CALL_EXAMPLE}.` };
    print(toJson({ verdict, reason }));
    if (call) continue;
    note(reason);
    process.exitCode = 1;
  }
}

async function test(file: string, { name }: { name?: string }, command: Command): Promise<void> {
  const results = (await readPolicies(file, name)).flatMap((policy) =>
    runPolicyTests(policy).map((result) => ({ policy: policy.name, ...result })),
  );
  const failed = results.filter(({ passed }) => !passed).length;
  const totals = { passed: results.length - failed, failed };
  const lines = results.map((result) => {
    const title = escapeLine(`${result.policy}: ${result.name}`);
    if (result.passed) return `${paint("green", "pass")}  ${title}`;
    const why = escapeLine(`expected ${result.expect}, got ${result.verdict}: ${result.reason}`);
    return `${paint("red", "FAIL")}  ${title}\n      ${why}`;
  });
  if (results.length === 0)
    note(`${file} has no \`tests\`. Each is like { tool: Bash, input: { command: ls }, expect: allow }.`);
  printResult(command, { ...totals, results }, () =>
    [...lines, `${totals.passed} passed, ${failed} failed`].join("\n"),
  );
  if (failed > 0) process.exitCode = 1;
}

/** These need no server. */
export function addPolicyChecks(policy: Command): void {
  const onFile = (name: string, description: string): Command =>
    policy
      .command(name)
      .description(description)
      .argument("<file>", "a YAML file with a Policy")
      .option("--name <name>", "which policy, when the file holds several");

  onFile("check", "read {tool, input} lines on stdin, and print a {verdict, reason} line for each")
    .option("--tainted", "judge them as calls of a tainted run")
    .action(check);
  onFile("test", "run the policy's own tests").action(test);
}

import type { ApprovalSettings, FrozenPolicy, Matcher, Rule, RuleRef, Verdict } from "@remit/contracts";
import { baseName } from "../actions/paths.ts";
import { compileCondition, type Condition } from "./condition.ts";
import { alternativesOf, compilePathPattern, nameMatcher, type PathPattern, PatternError } from "./glob.ts";
import { compileShellPattern, type ShellPattern } from "./shell-pattern.ts";

export interface CompiledRule {
  verdict: Verdict;
  ref: RuleRef;
  reason: string | undefined;
  condition: Condition | undefined;
  approvals: ApprovalSettings | undefined;
}

export interface Entry<T> {
  pattern: T;
  rule: CompiledRule;
}

interface NamePattern {
  text: string;
  matches(name: string): boolean;
}

export interface PatternTable {
  read: Entry<PathPattern>[];
  write: Entry<PathPattern>[];
  /** By the program's base name, or `*`, so that a command meets only the patterns that could match it. */
  shell: Map<string, Entry<ShellPattern>[]>;
  tool: Entry<NamePattern>[];
  host: Entry<NamePattern>[];
  publish: Entry<NamePattern>[];
}

function emptyTable(): PatternTable {
  return { read: [], write: [], shell: new Map(), tool: [], host: [], publish: [] };
}

function namePatterns(text: string): NamePattern[] {
  return alternativesOf(text).map((one) => ({ text: one, matches: nameMatcher(one) }));
}

/** Throws a PatternError when the text is not a pattern for hosts. */
export function hostPatterns(text: string): NamePattern[] {
  if (/[/\s]|^[^:]*:\d+$/.test(text)) {
    throw new PatternError("is not a host; give the name alone, such as packages.example.com");
  }
  return namePatterns(text.toLowerCase().replace(/\.$/, ""));
}

function addPattern(table: PatternTable, kind: keyof Matcher, text: string, rule: CompiledRule): void {
  if (kind === "shell") {
    const pattern = compileShellPattern(text, rule.verdict === "allow");
    const program = baseName(pattern.words[0] ?? "");
    const entries = table.shell.get(program) ?? [];
    entries.push({ pattern, rule });
    table.shell.set(program, entries);
  } else if (kind === "read" || kind === "write") {
    table[kind].push(...compilePathPattern(text).map((pattern) => ({ pattern, rule })));
  } else {
    table[kind].push(...(kind === "host" ? hostPatterns : namePatterns)(text).map((pattern) => ({ pattern, rule })));
  }
}

export function verdictOf(rule: Rule): Verdict {
  return rule.deny ? "deny" : rule.ask ? "ask" : "allow";
}

export function patternsOf(rule: Rule): { kind: keyof Matcher; index: number; text: string }[] {
  const matcher = rule[verdictOf(rule)] ?? {};
  return (["read", "write", "shell", "tool", "host", "publish"] as const).flatMap((kind) =>
    (matcher[kind] ?? []).map((text, index) => ({ kind, index, text })),
  );
}

/** Throws a PatternError when the pattern cannot be used. */
export function checkPattern(kind: keyof Matcher, text: string, verdict: Verdict): void {
  const ref = { policy: "", policy_version: 0, index: 0, line: null };
  addPattern(emptyTable(), kind, text, { verdict, ref, reason: undefined, condition: undefined, approvals: undefined });
}

const compiled = new WeakMap<FrozenPolicy, PatternTable>();

export function compilePolicy(policy: FrozenPolicy): PatternTable {
  const cached = compiled.get(policy);
  if (cached) return cached;
  const table = emptyTable();
  for (const [index, written] of policy.document.rules.entries()) {
    const rule: CompiledRule = {
      verdict: verdictOf(written),
      ref: { policy: policy.name, policy_version: policy.version, index, line: policy.rule_lines[index] ?? null },
      reason: written.reason,
      condition: written.when === undefined ? undefined : compileCondition(written.when),
      approvals: written.approvals,
    };
    for (const { kind, text } of patternsOf(written)) addPattern(table, kind, text, rule);
  }
  compiled.set(policy, table);
  return table;
}

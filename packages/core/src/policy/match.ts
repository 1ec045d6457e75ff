import type { Action, MentionAction, ShellAction } from "../actions/action.ts";
import type { CompiledRule, PatternTable } from "./compile.ts";
import { segmentsOf, wildcardsReach } from "./glob.ts";
import { matchesNarrowly, matchesWidely, programOf } from "./shell-pattern.ts";

export interface RuleMatch {
  rule: CompiledRule;
  /** False when it depends on something computed. */
  certain: boolean;
}

function matchShell(table: PatternTable, action: ShellAction): RuleMatch[] {
  const program = action.words[0] ? programOf(action.words[0]) : null;
  const matches: RuleMatch[] = [];
  for (const name of program === null || program === "*" ? ["*"] : [program, "*"]) {
    for (const { pattern, rule } of table.shell.get(name) ?? []) {
      if (rule.verdict === "allow") {
        if (matchesNarrowly(pattern, action)) matches.push({ rule, certain: true });
        continue;
      }
      const found = matchesWidely(pattern, action);
      if (found !== "no") matches.push({ rule, certain: found === "yes" });
    }
  }
  return matches;
}

function matchMention(table: PatternTable, { path, wildcards }: MentionAction): RuleMatch[] {
  const segments = segmentsOf(path);
  const matches: RuleMatch[] = [];
  for (const { pattern, rule } of table.read) {
    if (rule.verdict !== "deny") continue;
    if (pattern.matches(segments)) matches.push({ rule, certain: true });
    else if (wildcards && wildcardsReach(pattern, segments, wildcards === "dotted")) {
      matches.push({ rule, certain: false });
    }
  }
  return matches;
}

function certainly({ rule }: { rule: CompiledRule }): RuleMatch {
  return { rule, certain: true };
}

/** The rules whose patterns match an action, before their conditions are looked at. */
export function matchRules(table: PatternTable, action: Action): RuleMatch[] {
  switch (action.kind) {
    case "shell":
      return matchShell(table, action);
    case "mention":
      return matchMention(table, action);
    case "read":
    case "write": {
      const segments = segmentsOf(action.path);
      return table[action.kind].filter(({ pattern }) => pattern.matches(segments)).map(certainly);
    }
    case "unknown":
      return [];
    default:
      return table[action.kind].filter(({ pattern }) => pattern.matches(action.target)).map(certainly);
  }
}

/** Ask and deny rules that name a tool outright. They hold even for one that is judged by its actions, such as Bash. */
export function matchToolName(table: PatternTable, tool: string): RuleMatch[] {
  return table.tool.filter(({ pattern, rule }) => rule.verdict !== "allow" && pattern.text === tool).map(certainly);
}

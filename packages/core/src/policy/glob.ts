import { resolvePath, WORKSPACE_ROOT } from "../actions/paths.ts";
import { expandBraces } from "../shell/braces.ts";

// Authors write the patterns and agents write the names, so nothing here becomes a regular expression that could
// backtrack: a match takes at most the product of the two lengths.

/** Its message says what is wrong with a pattern and how to fix it. */
export class PatternError extends Error {}

const ANY = Symbol("any run of items");
type Step = typeof ANY | string | ((item: string) => boolean);

function matchSteps(steps: readonly Step[], items: ArrayLike<string>): boolean {
  let step = 0;
  let item = 0;
  let retryStep = -1;
  let retryItem = 0;
  while (item < items.length) {
    const wanted = steps[step];
    if (wanted === ANY) {
      retryStep = ++step;
      retryItem = item;
    } else if (typeof wanted === "function" ? wanted(items[item] ?? "") : wanted === items[item]) {
      step++;
      item++;
    } else if (retryStep === -1) return false;
    else {
      step = retryStep;
      item = ++retryItem;
    }
  }
  while (steps[step] === ANY) step++;
  return step === steps.length;
}

function characterClass(token: string): Step {
  const negated = /^\[[!^]/.test(token);
  const ranges = token.slice(negated ? 2 : 1, -1).match(/.-.|./gs) ?? [];
  return (char) => ranges.some((range) => char >= range.charAt(0) && char <= range.slice(-1)) !== negated;
}

/** Matches one name against `*`, `?` and `[a-z]`; a backslash makes the next character literal. */
export function nameMatcher(pattern: string): (name: string) => boolean {
  if (!/[*?[\\]/.test(pattern)) return (name) => name === pattern;
  const steps = (pattern.match(/\\.|\[[!^]?.[^[\]]*\]|./gs) ?? []).map((token): Step => {
    if (token === "*") return ANY;
    if (token === "?") return () => true;
    return token.length > 2 ? characterClass(token) : token.slice(-1);
  });
  return (name) => matchSteps(steps, name);
}

export function alternativesOf(pattern: string): string[] {
  if (pattern !== pattern.trim()) throw new PatternError("starts or ends with a space; remove it");
  if (pattern.startsWith("!") || /[!@+?*]\(/.test(pattern)) {
    throw new PatternError("uses negation or an extended glob; write the exception as a stricter rule");
  }
  if (pattern.includes("[[:")) throw new PatternError("uses a named class; write a range such as [a-z]");
  const atoms = pattern.match(/\\.|./gs) ?? [];
  const count = (char: string): number => atoms.filter((atom) => atom === char).length;
  if (count("{") !== count("}") || count("[") !== count("]")) {
    throw new PatternError("has an unclosed { or [; close it, or put a backslash before it");
  }
  const expanded = expandBraces(atoms);
  if (!expanded) throw new PatternError("has too many alternatives; split it into several patterns");
  return expanded.map((one) => one.join(""));
}

export interface PathPattern {
  segments: readonly string[];
  matches(segments: readonly string[]): boolean;
}

export function segmentsOf(path: string): string[] {
  return path === "/" ? [] : path.slice(1).split("/");
}

/** A pattern that starts with neither a slash nor `**` is relative to the workspace. */
export function compilePathPattern(pattern: string): PathPattern[] {
  return alternativesOf(pattern).map((one) => {
    if (one.startsWith("~")) throw new PatternError("starts with ~, which names no fixed place; start it with **");
    if (one.split("/").includes("..")) throw new PatternError("holds ..; write the path that it leads to");
    const whole = one.endsWith("/") ? `${one}**` : one;
    const segments = segmentsOf(resolvePath(whole.startsWith("**") ? "" : WORKSPACE_ROOT, whole));
    const steps = segments.flatMap((segment): Step[] => {
      if (segment === "**") return [ANY];
      if (segment.startsWith("**")) return [ANY, nameMatcher(segment)];
      return [/[*?[\\]/.test(segment) ? nameMatcher(segment) : segment];
    });
    return { segments, matches: (path) => matchSteps(steps, path) };
  });
}

/**
 * Whether a path with wildcards spells out something that the pattern names, as `.en?` does `.env`.
 * A bare `*` spells out nothing, or every `ls *` would be held.
 */
export function wildcardsReach(pattern: PathPattern, path: readonly string[], dotted: boolean): boolean {
  const names = pattern.segments.filter((segment) => !/[*?[\\]/.test(segment));
  return pattern.matches(
    path.map((segment) => {
      if (!/[*?[]/.test(segment) || /^\**$/.test(segment)) return segment;
      const matches = nameMatcher(segment.replace(/\[\[:\w+:\]\]/g, "?"));
      const visible = (name: string): boolean => dotted || !name.startsWith(".") || segment.startsWith(".");
      return names.find((name) => visible(name) && matches(name)) ?? segment;
    }),
  );
}

import { type ASTNode, Environment } from "@marcbachmann/cel-js";
import type { TrustTier } from "@remit/contracts";
import { RE2JS } from "re2js";
import { addMeter, type Meter, metered } from "./condition-meter.ts";

export interface ConditionContext {
  tool: string;
  input: unknown;
  tier: TrustTier;
  tainted: boolean;
  read_only: boolean;
  autonomous: boolean;
}

/** Null when it cannot be evaluated. */
export type Condition = (context: ConditionContext, meter: Meter) => boolean | null;

/** Its message says what is wrong with a condition. */
export class ConditionError extends Error {}

// The library's own `matches` backtracks and cannot be replaced, so calls are renamed to one that runs in linear time.
const LINEAR_MATCHES = "re2test";

/** Makes a language's environment when it is first needed. */
export function conditionLanguage(variables: Record<string, "string" | "bool" | "dyn">): () => Environment {
  let made: Environment | undefined;
  return () =>
    (made ??= Object.entries(variables)
      .reduce(
        (environment, [name, type]) => environment.registerVariable(name, type),
        new Environment({ homogeneousAggregateLiterals: false, limits: { maxDepth: 50 } }),
      )
      .registerFunction(`string.${LINEAR_MATCHES}(string): bool`, (text: string, pattern: string) =>
        RE2JS.compile(pattern).test(text),
      ));
}

const OF_POLICIES = conditionLanguage({
  tool: "string",
  input: "dyn",
  tier: "string",
  tainted: "bool",
  read_only: "bool",
  autonomous: "bool",
});

/** The argument of each call of `matches`. */
function regexArguments(value: unknown): ASTNode[] {
  if (Array.isArray(value)) return value.flatMap(regexArguments);
  if (typeof value !== "object" || value === null || !("op" in value)) return [];
  const node = value as ASTNode;
  return [...(node.op === "rcall" && node.args[0] === "matches" ? node.args[2] : []), ...regexArguments(node.args)];
}

function withLinearMatching(environment: Environment, source: string): string {
  let renamed = source;
  for (const argument of regexArguments(environment.parse(source).ast)) {
    if (argument.op === "value" && typeof argument.args === "string") {
      try {
        RE2JS.compile(argument.args);
      } catch {
        throw new ConditionError("the pattern given to matches is not an RE2 regular expression");
      }
    }
    const at = source.lastIndexOf("matches", argument.start - 1);
    renamed = renamed.slice(0, at) + LINEAR_MATCHES + renamed.slice(at + LINEAR_MATCHES.length);
  }
  return renamed;
}

/** What it gives throws if the condition cannot be evaluated. */
export function compileIn(environment: Environment, source: string): (context: object, meter: Meter) => unknown {
  const { valid, type, error } = environment.check(source);
  if (!valid) throw new ConditionError(error?.summary ?? "it cannot be parsed");
  if (type !== "bool" && type !== "dyn") throw new ConditionError(`it gives a ${type}, not true or false`);
  const run = environment.parse(withLinearMatching(environment, source));
  if (regexArguments(run.ast).length > 0) throw new ConditionError("a comment stands inside a call of matches");
  addMeter(run.ast);
  return (context, meter) => metered(meter, (): unknown => run(context));
}

export function compileCondition(source: string): Condition {
  const run = compileIn(OF_POLICIES(), source);
  return (context, meter) => {
    try {
      const result = run(context, meter);
      return typeof result === "boolean" ? result : null;
    } catch {
      return null;
    }
  };
}

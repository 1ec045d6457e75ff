import { parse } from "unbash";
import { type Action, refusal, type TextSpan } from "../actions/action.ts";
import { type Directories, doubt, type Findings, type Flow, type Scope, spend, TooComplex } from "./scope.ts";
import { reportEvaluatedText } from "./variables.ts";
import { walk } from "./walk.ts";

const MAX_COMMAND_LENGTH = 256 * 1024;

/** A plain sh reads these as something else: for it, `((rm x))` and `echo &>f rm x` both run rm. */
const BASH_ONLY = /\$['[]|\[\[\s|(?<!\$)\(\(|&>/;

function walkText(source: string, at: Directories, outer: Scope, posix: boolean): Flow {
  const scope = { ...outer, source };
  const whole: TextSpan = scope.origin ?? [0, source.length];
  spend(scope, source.length >> 5);
  if (posix && BASH_ONLY.test(source)) doubt(scope, whole, "The text uses Bash syntax that sh reads differently.");
  // A shell drops the NUL or stops at it, depending on how the text reaches it.
  if (source.includes("\0")) {
    doubt(scope, whole, "The command holds a NUL byte.");
    return walkText(source.replaceAll("\0", ""), at, { ...scope, origin: whole }, posix);
  }
  return walk(parse(source), at, scope);
}

/** Everything that shell text would run, read and write. `posix` is for text that sh runs, not Bash. */
export function analyseShell(source: string, start: { directory: string; posix: boolean }): Action[] {
  if (source.length > MAX_COMMAND_LENGTH) return [refusal(source, "The command is too long to judge; split it up.")];
  const findings: Findings = {
    actions: [],
    steps: 0,
    functions: new Map(),
    exported: new Set(),
    textual: new Set(),
    evaluated: new Map(),
    reopensOutput: false,
    outputIsInput: false,
  };
  const scope: Scope = { findings, source, origin: null, depth: 0, assigned: [], calling: [], walk, walkText };
  try {
    walkText(source, [start.directory], scope, start.posix);
    reportEvaluatedText(scope);
    if (findings.reopensOutput && findings.outputIsInput) {
      doubt(scope, [0, source.length], "The file behind the output cannot be known from the text.");
    }
  } catch (error) {
    // A RangeError is the stack running out in a long chain of operators or wrappers.
    if (!(error instanceof TooComplex || error instanceof RangeError)) throw error;
    return [refusal(source, "The command is too complex to judge; split it up.")];
  }
  return findings.actions;
}

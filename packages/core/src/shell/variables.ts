import { forEachChild, type ParsedScript, type SyntaxNode } from "unbash";
import type { TextSpan } from "../actions/action.ts";
import { doubt, emit, type Scope } from "./scope.ts";

/** Variables that the shell reads itself or that are commonly exported already, so that a bare assignment is enough. */
const STEERING = new RegExp(
  "^(?:PATH|IFS|HOME|ENV|SHELL|PWD|OLDPWD|TMPDIR|CDPATH|GLOBIGNORE|EXECIGNORE|SHELLOPTS|POSIXLY_CORRECT|PS[0-4]|" +
    "PROMPT_COMMAND|HISTFILE|EDITOR|VISUAL|CC|CXX|GO(?:PATH|ROOT|FLAGS|PROXY|ENV|TOOLCHAIN)|\\w*PAGER|" +
    "\\w*_(?:PROXY|proxy)|(?:BASH|LD_|DYLD_|GIT_|SSH_|XDG_|LESS|NODE_|NPM_|npm_|PYTHON|PIP_|PERL|RUBY|CARGO_|RUST)\\w*)$",
);

/** Variables that the shell fills with text by itself. */
const ALWAYS_TEXT = /^(?:_|\d+|[@*]|REPLY|MAPFILE|OPTARG|FUNCNAME|DIRSTACK|BASH_\w+)$/;

const HIDDEN_CODE = "Bash evaluates this value, which could hide a command.";

export function steersCommands(name: string): boolean {
  return STEERING.test(name);
}

/** A variable that steers later commands is an action of its own, which no ordinary allow pattern matches. */
export function assign(scope: Scope, span: TextSpan, name: string, value: string, numeric = false): void {
  if (!numeric) scope.findings.textual.add(name);
  if (!steersCommands(name)) return;
  const assignment = `${name}=${value}`;
  scope.findings.exported.add(assignment);
  emit(scope, { kind: "shell", target: assignment, span, words: [], assigned: [assignment] });
}

function printsNumber(script: ParsedScript | undefined): boolean {
  const only = script?.commands.length === 1 ? script.commands[0]?.command : undefined;
  const last = only?.type === "Pipeline" ? only.commands.at(-1) : only;
  if (last?.type !== "Command") return false;
  const text = [last.name, ...last.args].map((word) => word?.text).join(" ");
  return /^(?:wc(?: -[lwcm])*|nproc|date \+%s|(?:echo|seq)(?: \d+)+)$/.test(text);
}

export function isNumeric(node: SyntaxNode): boolean {
  switch (node.type) {
    case "Word":
      return node.parts ? node.parts.every(isNumeric) : /^-?\d*$/.test(node.value);
    case "DoubleQuoted":
      return node.parts.every(isNumeric);
    case "Literal":
    case "BraceExpansion":
    case "SimpleExpansion":
      return /^(?:-?\d*|\{\d+\.\.\d+\}|\$[?#$!])$/.test(node.text);
    case "ParameterExpansion":
      return node.prefix === "#";
    case "CommandExpansion":
      return printsNumber(node.script);
    default:
      return node.type === "ArithmeticExpansion";
  }
}

export function evaluateName(scope: Scope, span: TextSpan, name: string): void {
  if (ALWAYS_TEXT.test(name) || steersCommands(name)) doubt(scope, span, HIDDEN_CODE);
  else scope.findings.evaluated.set(name, span);
}

export function evaluateText(scope: Scope, span: TextSpan, text: string): void {
  if (/`|\$(?![A-Za-z?#$!])/.test(text)) doubt(scope, span, HIDDEN_CODE);
  for (const [name] of text.matchAll(/(?<!\w)[A-Za-z_]\w*/g)) evaluateName(scope, span, name);
}

/** Arithmetic evaluates the contents of variables again, and a subscript there runs commands: x='a[$(cmd)]'; $((x)). */
export function evaluate(scope: Scope, span: TextSpan, node: SyntaxNode): void {
  if (node.type === "CommandExpansion" || node.type === "ArithmeticCommandExpansion") {
    if (!printsNumber(node.script)) doubt(scope, span, HIDDEN_CODE);
    return;
  }
  if (node.type === "ParameterExpansion") {
    if (node.prefix === "#") return;
    evaluateName(scope, span, node.parameter);
  }
  if (node.type === "SimpleExpansion") evaluateText(scope, span, node.text);
  const parts = "parts" in node ? node.parts : undefined;
  // Joined pieces could spell the name of another variable.
  if (parts && parts.length > 1 && parts.some((part) => part.type !== "Literal" && "value" in part)) {
    doubt(scope, span, HIDDEN_CODE);
  } else if (
    parts?.some((part, at) => at > 0 && /[\w}"]$/.test(parts[at - 1]?.text ?? "") && /^[\w$"]/.test(part.text))
  ) {
    doubt(scope, span, HIDDEN_CODE);
  }
  if (!parts && "value" in node && typeof node.value === "string") evaluateText(scope, span, node.value);
  forEachChild(node, (child) => evaluate(scope, span, child));
}

/** Run once the whole call is read, since a loop or a function can assign after the place that evaluates. */
export function reportEvaluatedText(scope: Scope): void {
  for (const [name, span] of scope.findings.evaluated) {
    if (scope.findings.textual.has(name)) doubt(scope, span, HIDDEN_CODE);
  }
}

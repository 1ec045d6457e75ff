import type { Argument } from "../actions/action.ts";
import { doubt, type Flow, type Invocation, pathsOf, type Scope } from "./scope.ts";
import { isOneWord } from "./words.ts";

/** Shells that read text as Bash does, or as a subset of it. */
export const BOURNE_SHELLS: ReadonlySet<string> = new Set(["bash", "rbash", "sh", "dash", "ash"]);

/** Programs that run commands by a grammar of their own. What can be read as Bash is still judged. */
export const OTHER_SHELLS: ReadonlySet<string> = new Set(
  "zsh ksh mksh fish csh tcsh pwsh su runuser script parallel".split(" "),
);

/** Options that make the shell read later text differently. */
export const DIALECT_OPTIONS = /^(?:allexport|keyword|histexpand|lastpipe|cdable_vars|autocd|expand_aliases)$/;

const UNSEEN_INPUT = "The shell would run input that the call does not show.";

/** Computed text is still read as written, so that a denied command in its literal part is found. */
export function runScript(script: Argument, call: Invocation, scope: Scope, posix: boolean): Flow {
  if (script.computed) doubt(scope, call.span, "The text that the shell would run is computed.");
  return scope.walkText(script.text, call.at, { ...scope, origin: call.span, assigned: call.assigned }, posix);
}

/** Follows a script that is not a file on disk: standard input, or a name that could be a pipe. */
export function runScriptFile(file: Argument | undefined, call: Invocation, scope: Scope, posix: boolean): Flow | null {
  const isStdin = !file || /^(?:-|\/dev\/stdin)$/.test(file.text);
  if (isStdin && call.stdin) return runScript(call.stdin, call, scope, posix);
  if (isStdin || file.computed || pathsOf(file, call.at).some((path) => /^\/(?:dev|proc)\//.test(path))) {
    doubt(scope, call.span, UNSEEN_INPUT);
  }
  return null;
}

export function runBourneShell(name: string, call: Invocation, scope: Scope): void {
  const args = call.words.slice(1);
  let letters = "";
  let next = 0;
  for (let word = args[0]; word && /^[-+]/.test(word.text); word = args[next]) {
    const { text } = word;
    next++;
    if (text === "--" || text === "-") break;
    if (text === "--version" || text === "--help") return;
    if (!text.startsWith("--")) letters += text.slice(1);
    const startup = /^--(?:rcfile|init-file)$/.test(text);
    const values = args.slice(next, next + (text.startsWith("--") ? Number(startup) : text.split(/o/i).length - 1));
    next += values.length;
    const unclear = values.some((value) => value.computed !== null || DIALECT_OPTIONS.test(value.text));
    if (unclear || startup || word.computed || /^-[A-Za-z]*[ak]/.test(text)) {
      doubt(scope, call.span, "The shell's options change how it reads commands.");
    }
  }
  const operand = args[next];
  const posix = !name.endsWith("bash");
  if (!letters.includes("c")) runScriptFile(letters.includes("s") ? undefined : operand, call, scope, posix);
  else if (operand) runScript(operand, call, scope, posix);
  if (operand && !isOneWord(operand)) doubt(scope, call.span, UNSEEN_INPUT);
}

export function runOtherShell(call: Invocation, scope: Scope): void {
  doubt(scope, call.span, "The program runs commands in a way that Remit cannot judge.");
  const flag = call.words.findIndex((word) => /^(?:-[a-z]*c|--command)$/.test(word.text));
  const script = flag === -1 ? call.stdin : call.words[flag + 1];
  if (script) runScript(script, call, scope, false);
}

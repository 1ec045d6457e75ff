import type { SyntaxNode } from "unbash";
import type { Action, Argument, TextSpan } from "../actions/action.ts";
import { mention } from "../actions/files.ts";
import { MAX_PATH_LENGTH, resolvePath, UNKNOWN_DIRECTORY } from "../actions/paths.ts";
import { headOf } from "../ledger/cap.ts";

const MAX_STEPS = 50_000;
const MAX_DIRECTORIES = 32;
const PATH_LEADS = [/^[^=\s]*=/, /^-[A-Za-z]+(?=[./])|^-[A-Za-z](?=.)/, /^[^:\s]*:(?!\/\/)/, /^(?:[^=\s]*=)?@/];

export class TooComplex extends Error {}

/** Every directory that the shell could be in. A `cd` can fail, so there is often more than one. */
export type Directories = readonly string[];

/** Where the shell could be after a command, if it succeeded and if it failed. */
export interface Flow {
  ok: Directories;
  failed: Directories;
}

/** What is gathered over a whole call. */
export interface Findings {
  actions: Action[];
  steps: number;
  /** Each definition of each function, with the scope that holds its text. */
  functions: Map<string, Map<SyntaxNode, Scope>>;
  /** Variables that later commands inherit, as NAME=value. */
  exported: Set<string>;
  /** Variables that may hold something other than a number, and variables that arithmetic evaluates. */
  textual: Set<string>;
  evaluated: Map<string, TextSpan>;
  /** Whether /dev/stdout or /dev/stderr is opened by name, and whether either may lead to a file opened to read. */
  reopensOutput: boolean;
  outputIsInput: boolean;
}

/** One piece of shell text within a call. */
export interface Scope {
  findings: Findings;
  source: string;
  /** Set when `source` is not the call's own text: the place in the call that it came from. */
  origin: TextSpan | null;
  depth: number;
  /** Variables that a wrapper or an assignment before it set for everything here. */
  assigned: readonly string[];
  /** The functions being followed, innermost last. */
  calling: readonly string[];
  // The walk is recursive across modules; passing it along keeps their imports running one way.
  walk(node: SyntaxNode, at: Directories, scope: Scope): Flow;
  walkText(text: string, at: Directories, scope: Scope, posix: boolean): Flow;
}

/** A simple command, or one that a wrapper runs. */
export interface Invocation {
  words: readonly Argument[];
  assigned: readonly string[];
  at: Directories;
  span: TextSpan;
  /** The here-document or here-string that it reads. */
  stdin: Argument | null;
}

export function spend(scope: Scope, steps = 1): void {
  if ((scope.findings.steps += steps) > MAX_STEPS) throw new TooComplex();
}

export function emit(scope: Scope, action: Action): void {
  spend(scope, 1 + (action.target.length >> 8));
  scope.findings.actions.push(action);
}

export function spanOf(scope: Scope, node: { pos: number; end: number }): TextSpan {
  return scope.origin ?? [node.pos, node.end];
}

export function doubt(scope: Scope, span: TextSpan, why: string): void {
  const target = scope.origin ? scope.source : scope.source.slice(...span);
  emit(scope, { kind: "unknown", target: headOf(target, 1000).toWellFormed(), span, doubt: why });
}

export function stay(at: Directories): Flow {
  return { ok: at, failed: at };
}

export function union(...sets: Directories[]): Directories {
  const [first = []] = sets;
  if (sets.every((set) => set === first)) return first;
  const all = [...new Set(sets.flat())];
  return all.length > MAX_DIRECTORIES ? [...new Set([UNKNOWN_DIRECTORY, ...all.slice(0, MAX_DIRECTORIES)])] : all;
}

export function either(flow: Flow): Directories {
  return union(flow.ok, flow.failed);
}

/** Every path that a word could name. Of a computed word, only what follows its last computed part is kept. */
export function pathsOf({ text, computed }: Argument, at: Directories): string[] {
  if (!computed) return [...new Set(at.map((directory) => resolvePath(directory, text)))];
  const slash = computed.tail.indexOf("/");
  return [resolvePath(UNKNOWN_DIRECTORY, slash === -1 ? "" : `.${computed.tail.slice(slash)}`)];
}

/** Records the paths that a word may name, whole or as in --file=x, -fx, HEAD:x and @x. */
export function mentionPaths(scope: Scope, word: Argument, at: Directories, span: TextSpan): void {
  if (word.text === "") return;
  const wildcards = word.computed?.glob ? "shell" : undefined;
  const values = PATH_LEADS.map((lead) => word.text.replace(lead, ""));
  const readings = word.computed && !wildcards ? [word] : [...new Set([word.text, ...values])];
  for (const reading of readings) {
    for (const path of pathsOf(typeof reading === "string" ? { text: reading, computed: null } : reading, at)) {
      if (path.length <= MAX_PATH_LENGTH && path !== UNKNOWN_DIRECTORY) emit(scope, mention(path, span, wildcards));
    }
  }
}

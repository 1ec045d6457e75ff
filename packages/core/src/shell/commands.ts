import type { Command } from "unbash";
import type { Argument } from "../actions/action.ts";
import { baseName, UNKNOWN_DIRECTORY } from "../actions/paths.ts";
import { BUILTINS } from "./builtins.ts";
import { scanAssignment, scanExpansions } from "./expansions.ts";
import { scanRedirects } from "./redirects.ts";
import {
  type Directories,
  doubt,
  either,
  emit,
  type Flow,
  type Invocation,
  mentionPaths,
  type Scope,
  spanOf,
  spend,
  stay,
  union,
} from "./scope.ts";
import { BOURNE_SHELLS, OTHER_SHELLS, runBourneShell, runOtherShell } from "./shells.ts";
import { assign, isNumeric } from "./variables.ts";
import { expandWord, singleWord } from "./words.ts";
import { WRAPPERS } from "./wrapper-table.ts";
import { findCommands, unwrap } from "./wrappers.ts";

function show({ text, computed }: Argument): string {
  return computed || /^[^\s'"\\$`;&|<>()]+$/.test(text) ? text : `'${text.replaceAll("'", String.raw`'\''`)}'`;
}

function invoke(call: Invocation, scope: Scope): Flow {
  const { words, assigned, span, at } = call;
  const [first, ...args] = words;
  if (!first) return stay(at);
  spend(scope, words.length + assigned.length);
  const target = [...assigned, ...words.map(show)].join(" ").trimEnd();
  const unclear = first.computed ? "The command's name is computed." : undefined;
  emit(scope, { kind: "shell", target, span, words, assigned, doubt: unclear });
  for (const word of args) mentionPaths(scope, word, at, span);
  if (first.computed) return stay(union(at, [UNKNOWN_DIRECTORY]));

  const name = baseName(first.text);
  const wrapper = WRAPPERS.get(name);
  if (wrapper) {
    const inner = unwrap(name, wrapper, call, scope);
    const flow = inner && invoke(inner, scope);
    return flow && wrapper.inShell && name === first.text ? flow : stay(at);
  }
  if (name === "find") for (const inner of findCommands(call, scope)) invoke(inner, scope);
  else if (BOURNE_SHELLS.has(name)) runBourneShell(name, call, scope);
  else if (OTHER_SHELLS.has(name)) runOtherShell(call, scope);
  return BUILTINS.get(first.text)?.(args, call, scope) ?? stay(at);
}

/** A function is read again where it is called, since its paths and its `cd` depend on the caller's directory. */
function callFunction(name: string, call: Invocation, scope: Scope): Directories {
  if (scope.calling.includes(name)) {
    doubt(scope, call.span, "The function calls itself.");
    return [UNKNOWN_DIRECTORY];
  }
  const calling = [...scope.calling, name];
  const ends = [...(scope.findings.functions.get(name) ?? [])].map(([body, home]) =>
    either(scope.walk(body, call.at, { ...home, depth: scope.depth, assigned: call.assigned, calling })),
  );
  // A `return` can leave it at any step.
  return ends.every((end) => end === call.at) ? call.at : union(call.at, [UNKNOWN_DIRECTORY], ...ends);
}

function wordsOf(node: Command, at: Directories, scope: Scope): Argument[] {
  return [...(node.name ? [node.name] : []), ...node.args].flatMap((word) => {
    if (word.type === "Word") {
      scanExpansions(word, at, scope);
      const words = expandWord(word);
      spend(scope, words.length);
      return words;
    }
    const text = scanAssignment(word, at, scope);
    const plain = word.value.type === "Word" && !singleWord(word.value).computed;
    return [{ text, computed: plain ? null : { head: `${word.name}=`, tail: "", splits: false, glob: false } }];
  });
}

export function walkCommand(node: Command, at: Directories, scope: Scope): Flow {
  const span = spanOf(scope, node);
  const words = wordsOf(node, at, scope);
  const own: string[] = [];
  for (const assignment of node.prefix.filter((one) => one.type === "Assignment")) {
    const text = scanAssignment(assignment, at, scope);
    own.push(text);
    if (words.length > 0) continue;
    assign(scope, span, assignment.name, text.slice(text.indexOf("=") + 1), isNumeric(assignment.value));
  }
  const stdin = scanRedirects(node.redirects, at, scope);
  const assigned = [...new Set([...scope.findings.exported, ...scope.assigned, ...own])];
  const call = { words, assigned, at, span, stdin };
  const flow = invoke(call, scope);

  const name = words[0]?.text ?? "";
  if (scope.findings.functions.has(name)) return stay(union(either(flow), callFunction(name, call, scope)));
  // A failed redirection or a second argument keeps `exit` from exiting.
  const exits =
    name === "exit" && node.redirects.length === 0 && words.length <= 2 && /^\d*$/.test(words[1]?.text ?? "");
  return exits ? stay([]) : flow;
}

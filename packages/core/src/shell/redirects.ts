import type { HereDoc, Redirect, Redirection } from "unbash";
import { type Argument, literal } from "../actions/action.ts";
import { mention, pathAction } from "../actions/files.ts";
import { scanExpansions } from "./expansions.ts";
import { type Directories, doubt, emit, pathsOf, type Scope, spanOf } from "./scope.ts";
import { assign } from "./variables.ts";
import { anyWords, expandWord, singleWord } from "./words.ts";

function descriptorOf(node: Redirection): number | null {
  if (!node.descriptor) return node.operator.startsWith("<") ? 0 : 1;
  return node.descriptor.type === "FileDescriptor" ? node.descriptor.value : null;
}

function hereText({ body, delimiter, operator }: HereDoc): Argument {
  const { parts } = body;
  const plain = delimiter?.quoted ? body.text : body.text.replace(/\\\n|\\([$`\\])/g, "$1");
  const text = operator === "<<-" ? plain.replace(/^\t+/gm, "") : plain;
  return parts?.some((part) => part.type !== "Literal") ? anyWords(text) : literal(text);
}

function openFile(node: Redirect, target: Argument, at: Directories, scope: Scope): void {
  const span = spanOf(scope, node);
  const reads = node.operator.startsWith("<");
  const writes = node.operator.includes(">");
  const output = descriptorOf(node) === 1 || descriptorOf(node) === 2;
  if (node.operator.endsWith("&") && !target.computed && /^(?:\d+-?|-)$/.test(target.text)) {
    if (output && !/^[12-]$/.test(target.text)) scope.findings.outputIsInput = true;
    return;
  }
  if (output && !writes) scope.findings.outputIsInput = true;
  for (const path of pathsOf(target, at)) {
    if (path === "/dev/null" || (!writes && /^\/dev\/(?:stdin|fd\/0)$/.test(path))) continue;
    if (!reads && /^\/dev\/(?:stdout|stderr|fd\/[12])$/.test(path)) {
      scope.findings.reopensOutput = true;
      continue;
    }
    const host = /^\/dev\/(?:tcp|udp)\/([^/]+)\//.exec(path)?.[1];
    if (host) emit(scope, { kind: "host", target: host.toLowerCase().replace(/\.$/, ""), span });
    const shown = target.computed ? { target: target.text } : {};
    if (reads) emit(scope, { ...pathAction("read", path, span), ...shown });
    if (writes) emit(scope, { ...pathAction("write", path, span), ...shown });
  }
  if (reads && target.computed?.glob) {
    for (const path of pathsOf(literal(target.text), at)) emit(scope, mention(path, span, "shell"));
  }
}

/** Records what the redirections read and write, and gives the text that they put on standard input, if any. */
export function scanRedirects(nodes: readonly Redirection[], at: Directories, scope: Scope): Argument | null {
  let stdin: Argument | null = null;
  for (const node of nodes) {
    const span = spanOf(scope, node);
    let text: Argument | null = null;
    if (node.descriptor?.type === "FileDescriptorVariable") {
      if (!/^\w+$/.test(node.descriptor.name)) doubt(scope, span, "The variable's name is computed.");
      assign(scope, span, node.descriptor.name, "", true);
    }
    if (node.type === "HereDoc") {
      if (!node.closing) doubt(scope, span, "The here-document has no closing line.");
      scanExpansions(node.body, at, scope);
      text = hereText(node);
    } else if (node.target) {
      scanExpansions(node.target, at, scope);
      const { parts } = node.target;
      if (node.type === "HereString") text = singleWord(node.target);
      else if (parts?.length !== 1 || parts[0]?.type !== "ProcessSubstitution") {
        for (const target of expandWord(node.target)) openFile(node, target, at, scope);
      }
    }
    if (descriptorOf(node) === 0) stdin = text;
  }
  return stdin;
}

import type { DocumentIssue, ResourceDocument } from "@remit/contracts";
import { type Document, isMap, isNode, isSeq, stringify } from "yaml";
import { triggerFaults } from "../triggers/faults.ts";
import { checkResource, type Fault } from "./explain.ts";
import { memberOf, offsetOf, resolved, resourcesOf, startOf } from "./locate.ts";
import { policyFaults } from "./policy-faults.ts";
import { readYaml, type YamlFile } from "./read.ts";
import { skillFaults } from "./skill-faults.ts";
import { webhookFaults } from "./webhook-faults.ts";

export interface ParsedDocument {
  document: ResourceDocument;
  file: string;
  /** The line of the file on which `source` starts. */
  line: number;
  /** This document's own text, which parses to the same document by itself. It holds any secret that was inlined. */
  source: string;
  /** For each rule of a policy, the line of `source` on which it starts. */
  ruleLines: number[];
}

const MAX_ISSUES = 100;
const MARKER = /^(?:---|\.\.\.)(?=\s|$)/;

export function formatIssue({ file, line, column, message }: DocumentIssue): string {
  return `${file}:${line}:${column}: ${message}`;
}

/** A document's text runs from one marker to the next, so that the comments around it stay with it. */
function documentText(file: YamlFile, lines: readonly string[], offset: number): { line: number; source: string } {
  let first = file.lineAt(offset) - 1;
  let end = first + 1;
  while (!MARKER.test(lines[first] ?? "") && first > 0) first--;
  while (end < lines.length && !MARKER.test(lines[end] ?? "")) end++;
  const own = [(lines[first] ?? "").replace(/^(?:---|\.\.\.)(?:\s+|$)/, ""), ...lines.slice(first + 1, end)];
  const blank = own.findIndex((line) => line.trim() !== "");
  const last = own.findLastIndex((line) => line.trim() !== "");
  // Blank lines at the end belong to the value of a |+ block.
  const kept = own.some((line) => /[|>]\d?\+/.test(line)) ? own.slice(blank) : own.slice(blank, last + 1);
  const open = end === lines.length && kept.at(-1) === "";
  return { line: first + blank + 1, source: kept.join("\n") + (open ? "" : "\n") };
}

/** An item of a list is cut out of it, or written afresh when it borrows from another item. */
function itemText(file: YamlFile, node: unknown, value: unknown): { line: number; source: string } {
  const [start = 0, end = 0] = (isNode(node) && node.range) || [];
  const text = file.text.slice(start, end);
  const indent = isMap(node) && !node.flow ? start - file.text.lastIndexOf("\n", start) - 1 : 0;
  const source = `${text.replace(new RegExp(`\\n {0,${indent}}`, "g"), "\n").trimEnd()}\n`;
  const alone = readYaml(source, "").documents[0]?.toJS({ maxAliasCount: -1 });
  const same = JSON.stringify(alone) === JSON.stringify(value);
  return { line: file.lineAt(start), source: same ? source : stringify(value, { aliasDuplicateObjects: false }) };
}

function ruleLinesOf(file: YamlFile, document: Document | undefined, firstLine: number): number[] {
  const rules = document && resolved(document, memberOf(document, document.contents, "rules")?.value);
  return isSeq(rules) ? rules.items.map((rule) => file.lineAt(startOf(rule) ?? 0) - firstLine + 1) : [];
}

function valuesOf(file: YamlFile, document: Document.Parsed): unknown[] {
  try {
    // The reader has already bounded what aliases expand to.
    const value: unknown = document.toJS({ maxAliasCount: -1 });
    return Array.isArray(value) ? value : [value];
  } catch {
    file.report(startOf(document.contents) ?? 0, "a merge key (<<) takes only mappings; point it at one");
    return [];
  }
}

function faultsBeyondSchema(document: ResourceDocument): Fault[] {
  if (document.kind === "Policy") return policyFaults(document);
  if (document.kind === "Trigger") return triggerFaults(document);
  if (document.kind === "Webhook") return webhookFaults(document);
  if (document.kind === "Skill") return skillFaults(document);
  return [];
}

/** Reads YAML or JSON. A document with an issue is left out of `documents`; the others are still returned. */
export function parseDocuments(source: string, name: string): { documents: ParsedDocument[]; issues: DocumentIssue[] } {
  const file = readYaml(source, name);
  const lines = file.text.split("\n");
  const documents: ParsedDocument[] = [];
  for (const yaml of file.documents) {
    const nodes = resourcesOf(yaml);
    for (const [index, value] of valuesOf(file, yaml).entries()) {
      if (file.issues.length >= MAX_ISSUES) break;
      const node = nodes[index];
      const checked = checkResource(value);
      const document = "document" in checked ? checked.document : undefined;
      const faults = "faults" in checked ? checked.faults : faultsBeyondSchema(checked.document);
      for (const { path, part, message } of faults.slice(0, MAX_ISSUES)) {
        file.report(offsetOf(yaml, node, path, part), message);
      }
      if (!document || faults.length > 0) continue;

      if (node === yaml.contents) {
        const text = documentText(file, lines, startOf(node) ?? 0);
        documents.push({ document, file: name, ...text, ruleLines: ruleLinesOf(file, yaml, text.line) });
      } else {
        const text = itemText(file, node, value);
        const alone = readYaml(text.source, name);
        documents.push({ document, file: name, ...text, ruleLines: ruleLinesOf(alone, alone.documents[0], 1) });
      }
    }
  }
  return { documents, issues: file.issues.sort((a, b) => a.line - b.line || a.column - b.column).slice(0, MAX_ISSUES) };
}

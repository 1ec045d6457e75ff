import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { parseDocuments } from "@remit/core";
import { parse, parseAllDocuments } from "yaml";
import { CHECKOUT } from "../../apps/cli/bootstrap/places.js";
import type { createProgram } from "../../apps/cli/src/program.ts";
import { type Markdown, readMarkdown } from "../testing/markdown.ts";

type Command = Awaited<ReturnType<typeof createProgram>>;

export function linkFaults(file: string, { targets, anchors }: Markdown): string[] {
  return targets.flatMap(({ text, place }) => {
    if (/^\w+:/.test(text)) return [];
    const [path, anchor] = text.split("#");
    const target = join(dirname(file), path ?? "");
    if (!existsSync(join(CHECKOUT, target))) return `${place}: there is no ${target}`;
    if (!anchor || (path ? readMarkdown(target).anchors : anchors).includes(anchor)) return [];
    return `${place}: ${text} names no heading`;
  });
}

/** What a part of a resource is laid over, to check it. */
const WHOLES = [
  { kind: "Policy", name: "a" },
  { kind: "Agent", name: "a", harness: "claude-code", model: "a", connection: "a", policy: "a" },
  { kind: "Connection", name: "a", type: "anthropic" },
];

const issuesIn = (source: string): string[] => parseDocuments(source, "").issues.map(({ message }) => message);

function resourceIssues(source: string): string[] {
  if (parseAllDocuments(source).length > 1 || /^name:/m.test(source)) return issuesIn(source);
  const value: object = parse(source);
  const part = Array.isArray(value) ? { rules: value } : value;
  const tries = WHOLES.map((whole) => issuesIn(JSON.stringify({ ...whole, ...part })));
  return tries.toSorted((a, b) => a.length - b.length)[0] ?? [];
}

/** A YAML block is a resource, part of one, or a list of rules, unless its first line names Helm's values. */
export function resourceFaults({ blocks }: Markdown): string[] {
  return blocks
    .filter(({ language, text }) => language === "yaml" && !text.startsWith("# values.yaml"))
    .flatMap(({ text, place }) => resourceIssues(text).map((issue) => `${place}: ${issue}`));
}

/** The words after each `remit` that stands as a command, up to the end of that command. */
function usesIn(text: string): string[][] {
  const plain = text
    .replaceAll(/\\\n/g, " ")
    .replaceAll(/(^|\s)#.*/g, "")
    .replaceAll(/'[^'\n]*'|"[^"$\n]*"/g, "TEXT")
    .replaceAll(/\\?\|(?=\S)/g, "/");
  const uses = plain.matchAll(/(?<=^|[(|&] ?|=\S* |-- |exec web )remit +([^\n|&;()<>]*)/gm);
  return [...uses].map(([, rest = ""]) => rest.split(/[\s[\]]+/).filter(Boolean));
}

function faultsOfUse(program: Command, words: string[]): string[] {
  const path = [program];
  for (const word of words) {
    const { commands } = path.at(-1) ?? program;
    if (commands.length === 0 || !/^[a-z]/.test(word)) break;
    const next = commands.find((command) => [command.name(), ...command.aliases()].includes(word));
    if (!next) return [`there is no command ${word}`];
    path.push(next);
  }
  // A group such as `caps` has a default command, whose flags it takes.
  const options = [...path, ...(path.length > 1 ? (path.at(-1)?.commands ?? []) : [])].flatMap((one) => one.options);
  const known = new Set(["--help", ...options.flatMap(({ long, short }) => [long, short])]);
  const own = words.includes("--") ? words.slice(0, words.indexOf("--")) : words;
  return own
    .flatMap((word) => /^--?[a-z][a-z-]*/.exec(word) ?? [])
    .filter((flag) => !known.has(flag))
    .map((flag) => `there is no flag ${flag}`);
}

/** With `inTables`, a span that starts with a command's name counts as that command, as in the command line's tables. */
export function commandFaults(program: Command, { blocks, spans }: Markdown, inTables = false): string[] {
  const names = program.commands.map((command) => command.name());
  const isBare = (text: string): boolean => inTables && text.includes(" ") && names.includes(text.split(" ")[0] ?? "");
  const pieces = [
    ...blocks.filter(({ language }) => ["sh", "bash"].includes(language)),
    // A span such as `remit evidence v1` is text that is signed.
    ...spans
      .filter(({ text }) => !/ v\d+$/.test(text))
      .map(({ text, place }) => ({ text: (isBare(text) ? `remit ${text}` : text).replaceAll("\n", " "), place })),
  ];
  return pieces.flatMap(({ text, place }) =>
    usesIn(text).flatMap((words) =>
      faultsOfUse(program, words).map((fault) => `${place}: in \`remit ${words.join(" ")}\`, ${fault}`),
    ),
  );
}

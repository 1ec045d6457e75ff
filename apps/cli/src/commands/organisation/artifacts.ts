import { writeFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { type ArtifactDetail, type Client, OUTPUT_FOLDER } from "@remit/contracts";
import { formatBytes } from "@remit/core/report";
import type { Command } from "commander";
import { connect } from "../../client/session.ts";
import { printResult, wantsJson } from "../../output/result.ts";
import { table } from "../../output/table.ts";
import { escapeLine, escapeText } from "../../output/terminal.ts";
import { action, type Outcome, said } from "../action.ts";
import { shortIdArgument } from "../short-ids.ts";

interface Which {
  diff?: true;
}

/** A file is named as `list` shows it, or by the path that the agent wrote to. */
function named(path: string | undefined, { diff }: Which): { kind: "diff" } | { kind: "file"; path: string } {
  if ((path !== undefined) === (diff === true)) throw new Error("Name one artifact: a file's path, or --diff.");
  if (path === undefined) return { kind: "diff" };
  return { kind: "file", path: path.startsWith(`${OUTPUT_FOLDER}/`) ? path.slice(OUTPUT_FOLDER.length + 1) : path };
}

function titleOf({ kind, path }: Pick<ArtifactDetail, "kind" | "path">): string {
  return path === undefined ? `the ${kind}` : `the file ${path}`;
}

function stateOf({ quarantined, released }: ArtifactDetail): string {
  return quarantined ? "quarantined" : released ? `released by ${released.by.name}` : "clear";
}

function findingsOf(artifact: ArtifactDetail): string {
  const lines = artifact.findings.map(({ path, line, detail }) => `  ${path}${line ? `:${line}` : ""}  ${detail}`);
  return [`Found in ${titleOf(artifact)}:`, ...lines].map((line) => escapeLine(line)).join("\n");
}

async function list(client: Client, run_id: string): Promise<Outcome> {
  const { items } = await client.call("listArtifacts", { run_id });
  if (items.length === 0) return [items, "It has none. Artifacts are collected when a run ends."];
  const rows = items.map((one) => [
    one.kind,
    one.path ?? "",
    formatBytes(one.size),
    one.sha256.slice(0, 12),
    stateOf(one),
  ]);
  const next = [
    `Look at one with: remit artifacts get ${run_id} PATH|--diff --review`,
    `Release it with:  remit artifacts release ${run_id} PATH|--diff --reason TEXT`,
  ];
  const parts = [
    table(["KIND", "PATH", "SIZE", "SHA-256", "STATE"], rows),
    ...items.filter(({ findings }) => findings.length > 0).map(findingsOf),
    ...(items.some(({ quarantined }) => quarantined) ? [next.join("\n")] : []),
  ];
  return [items, parts.join("\n\n")];
}

async function get(
  run_id: string,
  path: string | undefined,
  { output, review, ...which }: Which & { output?: string; review?: true },
  command: Command,
): Promise<void> {
  const [name, { client }] = [named(path, which), await connect()];
  const bytes = await buffer(
    await (name.kind === "diff"
      ? client.call("getRunDiff", { run_id, review })
      : client.call("getRunFile", { run_id, path: name.path, review })),
  );
  const about = { ...name, size: bytes.length };
  if (output !== undefined && output !== "-") {
    await writeFile(output, bytes);
    printResult(command, { ...about, file: output }, () => escapeLine(`Saved ${titleOf(name)} as ${output}.`));
  } else if (!wantsJson(command) && !process.stdout.isTTY) process.stdout.write(bytes);
  else printResult(command, { ...about, base64: bytes.toString("base64") }, () => escapeText(String(bytes)).trimEnd());
}

async function release(
  client: Client,
  run_id: string,
  path: string | undefined,
  { reason, ...which }: Which & { reason: string },
): Promise<Outcome> {
  const artifact = await client.call("releaseArtifact", { run_id, reason, ...named(path, which) });
  return said(artifact, `Released ${titleOf(artifact)}. Whoever may read the run can now take it.`);
}

export function addArtifacts(program: Command): void {
  const artifacts = program.command("artifacts").description("list, download and release what a run left");
  const onRun = (name: string, description: string): Command =>
    artifacts.command(name).description(description).addArgument(shortIdArgument("run"));
  const onOne = (name: string, description: string): Command =>
    onRun(name, description)
      .argument("[path]", `a file that the agent left in ${OUTPUT_FOLDER}`)
      .option("--diff", "the diff, instead of a file");

  onRun("list", "list a run's diff, log and files, and why any is quarantined").action(action(list));
  onOne("get", "print an artifact, or save it")
    .option("-o, --output <file>", "save it as this file, or - for stdout")
    .option("--review", "look at it although it is quarantined")
    .action(get);
  onOne("release", "release an artifact from quarantine")
    .requiredOption("--reason <text>", "why it is safe, for the audit trail")
    .action(action(release));
}

import {
  type AppliedResource,
  type DocumentIssue,
  type PruneScope,
  RemitError,
  type RouteInput,
} from "@remit/contracts";
import { inlineSecrets, parseDocuments } from "@remit/core";
import type { Command } from "commander";
import { note } from "../../bootstrap/progress.js";
import { readText, resourceFiles, STDIN } from "../client/files.ts";
import { locate } from "../client/origin.ts";
import { connect } from "../client/session.ts";
import { colourDiff } from "../output/diff.ts";
import { printResult } from "../output/result.ts";
import { table } from "../output/table.ts";
import { repeated } from "./arguments.ts";

type File = RouteInput<"apply">["files"][number];

interface ApplyOptions {
  file: string[];
  dryRun?: true;
  prune?: true;
}

/** Faults are found here first, so that a file that is no resource file never leaves the machine. */
async function readResources({ file: paths, prune }: ApplyOptions): Promise<{ files: File[]; scopes: PruneScope[] }> {
  if (prune && paths.includes(STDIN))
    throw new Error("--prune needs files, to know what came from them. Name a file or a folder.");
  const files = new Map<string, File>();
  const scopes: PruneScope[] = [];
  const issues: DocumentIssue[] = [];
  for (const path of paths) {
    const found = await resourceFiles(path);
    // With --prune, an empty folder means that its last resource is gone.
    if (found.length === 0 && !prune)
      throw new Error(`${path} holds no .yaml or .yml file. \`remit init\` writes one.`);
    const place = path === STDIN ? null : await locate(path);
    if (place) scopes.push(place.scope);
    for (const file of found.filter((one) => !files.has(one))) {
      const name = file === STDIN ? "stdin" : file;
      const text = await readText(file);
      const inlined = inlineSecrets(text, name, process.env);
      issues.push(...parseDocuments(text, name).issues, ...inlined.issues);
      files.set(file, { name, content: inlined.source, origin: place?.originOf(file) });
    }
  }
  if (issues.length > 0) throw new RemitError("invalid_document", "Nothing was applied.", issues);
  return { files: [...files.values()], scopes };
}

export function describeApplied(resources: AppliedResource[]): string {
  const rows = resources.map(({ kind, name, change, version }) => [kind, name, change, String(version ?? "")]);
  const diffs = resources.flatMap(({ diff }) => (diff ? colourDiff(diff) : []));
  const secrets = resources.flatMap(({ kind, name, secret }) =>
    secret ? `The signing secret of the ${kind.toLowerCase()} ${name}, which is not shown again:\n${secret}` : [],
  );
  return [...diffs, table(["KIND", "NAME", "CHANGE", "VERSION"], rows), ...secrets].join("\n\n");
}

export function addApply(program: Command): void {
  program
    .command("apply")
    .description("create or update the resources in YAML files, all or nothing")
    .requiredOption("-f, --file <path>", "a file, a folder, or - for standard input; may be repeated", repeated)
    .option("--dry-run", "show what would change as a diff, and change nothing")
    .option("--prune", "archive what was last applied from these files or folders, and is no longer in them")
    .action(async (options: ApplyOptions, command: Command) => {
      const { files, scopes } = await readResources(options);
      const input = { files, dry_run: options.dryRun, prune: options.prune && scopes };
      const { resources, warnings } = await (await connect()).client.call("apply", input);
      for (const warning of warnings) note(`Warning: ${warning}`);
      printResult(command, resources, () => describeApplied(resources));
      if (options.dryRun) note("This was a dry run, so nothing has changed.");
    });
}

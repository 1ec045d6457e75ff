import { RemitError } from "@remit/contracts";
import { inlineSecrets, parseDocuments } from "@remit/core";
import type { Command } from "commander";
import { note } from "../../bootstrap/progress.js";
import { readText, resourceFiles, STDIN } from "../client/files.ts";
import { connect } from "../client/session.ts";
import { printResult } from "../output/result.ts";
import { table } from "../output/table.ts";

/** Faults are found here first, so that a file that is no resource file never leaves the machine. */
async function readResources(paths: string[]): Promise<{ name: string; content: string }[]> {
  const found = new Set((await Promise.all(paths.map(resourceFiles))).flat());
  const files = [];
  const issues = [];
  for (const path of found) {
    const name = path === STDIN ? "stdin" : path;
    const text = await readText(path);
    const inlined = inlineSecrets(text, name, process.env);
    issues.push(...parseDocuments(text, name).issues, ...inlined.issues);
    files.push({ name, content: inlined.source });
  }
  if (issues.length > 0) throw new RemitError("invalid_document", "Nothing was applied.", issues);
  return files;
}

export function addApply(program: Command): void {
  program
    .command("apply")
    .description("create or update the resources in YAML files, all or nothing")
    .requiredOption(
      "-f, --file <path>",
      "a file, a folder, or - for standard input; may be repeated",
      (path: string, earlier: string[] | undefined) => [...(earlier ?? []), path],
    )
    .action(async ({ file }: { file: string[] }, command: Command) => {
      const files = await readResources(file);
      const { resources, warnings } = await (await connect()).client.call("apply", { files });
      for (const warning of warnings) note(`Warning: ${warning}`);
      const rows = resources.map(({ kind, name, change, version }) => [kind, name, change, String(version ?? "")]);
      printResult(command, resources, () => table(["KIND", "NAME", "CHANGE", "VERSION"], rows));
    });
}

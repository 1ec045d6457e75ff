import type { Command } from "commander";
import { save, toStdout } from "../../client/download.ts";
import { connect } from "../../client/session.ts";
import { printResult } from "../../output/result.ts";
import { escapeLine } from "../../output/terminal.ts";
import { readCheckpoint } from "../../witness/files.ts";
import { changing } from "../action.ts";
import { shortIdArgument } from "../short-ids.ts";

interface ExportOptions {
  output?: string;
  checkpoint?: string;
  reason?: string;
}

export interface PeriodOptions extends ExportOptions {
  repo?: string;
  since?: string;
  until?: string;
}

async function witnessSize({ checkpoint }: ExportOptions): Promise<number | undefined> {
  return checkpoint === undefined ? undefined : (await readCheckpoint(checkpoint)).size;
}

async function deliver(command: Command, body: ReadableStream<Uint8Array>, file: string): Promise<void> {
  if (file === "-") return toStdout(body);
  await save(body, file);
  const next = "Anyone can check it with `remit verify FILE --key KEY`; `remit audit key` prints the key.";
  printResult(command, { file, format: "evidence" }, () => `${escapeLine(`Wrote ${file}.`)}\n${next}`);
}

export async function exportEvidence(options: PeriodOptions, command: Command): Promise<void> {
  const { repo: repository, since, until, reason, output = "evidence.jsonl" } = options;
  const witness_size = await witnessSize(options);
  const { client } = await connect();
  await deliver(
    command,
    await client.call("exportEvidence", { repository, since, until, witness_size }, { reason }),
    output,
  );
}

export function addExport(program: Command): void {
  changing(program, "export", "download a run's evidence, which can be checked without Remit")
    .addArgument(shortIdArgument("run"))
    .option("-o, --output <file>", "the file to write, or - for stdout (default: run-ID.evidence.jsonl)")
    .option("--checkpoint <file>", "a kept checkpoint that the evidence should link to")
    .action(async (run_id: string, options: ExportOptions, command: Command) => {
      const { reason, output = `run-${run_id}.evidence.jsonl` } = options;
      const witness_size = await witnessSize(options);
      const { client } = await connect();
      await deliver(command, await client.call("exportRun", { run_id, witness_size }, { reason }), output);
    });
}

import { existsSync } from "node:fs";
import { setFlagsFromString } from "node:v8";
import { linesOf, type RunStory, verifyEvidence, type VerifyOptions } from "@remit/core/evidence";
import { renderReport } from "@remit/core/report";
import type { Command } from "commander";
import { save } from "../../client/download.ts";
import { printResult } from "../../output/result.ts";
import { describeVerification, type RunSummary, summarise } from "../../output/verification.ts";
import { chunksOf, readKeys } from "../../witness/files.ts";
import { keyFileOf, readWitness } from "../../witness/kept.ts";
import { repeated } from "../arguments.ts";

/** So that memory does not grow with the file. Every run is checked all the same. */
const MOST_RUNS = 1000;
const MOST_CALLS_IN_A_REPORT = 20_000;

export interface CheckOptions {
  key?: string[];
  checkpoint?: string;
  report?: string;
}

/** Those given, or else those that `remit audit watch` keeps beside the checkpoint. */
export function keysFor({ key, checkpoint }: CheckOptions): Promise<string[]> {
  const kept = checkpoint === undefined ? [] : [keyFileOf(checkpoint)].filter((file) => existsSync(file));
  return readKeys(key ?? kept);
}

export async function checkAndPrint(
  command: Command,
  chunks: AsyncIterable<Uint8Array>,
  { report, listRuns, ...options }: Omit<VerifyOptions, "onRun"> & { report: string | undefined; listRuns: boolean },
): Promise<void> {
  // Otherwise V8 lets garbage grow with the machine's memory, to twice what is needed.
  setFlagsFromString("--optimize-for-size");
  const runs: RunSummary[] = [];
  const stories: RunStory[] = [];
  let calls = 0;
  const onRun = (story: RunStory): void => {
    if (listRuns && runs.length < MOST_RUNS) runs.push(summarise(story));
    if (report && stories.length < MOST_RUNS && (calls += story.calls.length) <= MOST_CALLS_IN_A_REPORT)
      stories.push(story);
  };
  const result = await verifyEvidence(linesOf(chunks), { ...options, onRun: listRuns || report ? onRun : undefined });
  if (!result.ok) process.exitCode = 1;
  // Names are vouched for only by the closing signature.
  const told = result.ok ? runs : [];
  printResult(command, { ...result, ...(listRuns && { summaries: told }) }, () => describeVerification(result, told));
  if (report) await save(new Blob([renderReport(stories, result)]).stream(), report, "--report");
}

export function withChecks(command: Command): Command {
  return command
    .option("--key <key>", "a public key from `remit audit key`, or a file of them", repeated)
    .option("--checkpoint <file>", "one that you kept, with `remit audit watch` or `remit audit checkpoint`")
    .option("--report <file>", "also write a report in plain words, as HTML");
}

export function addVerify(program: Command): void {
  withChecks(program.command("verify").description("check an evidence file, and every verdict in it, with no server"))
    .argument("<file>", "from `remit export` or `remit audit export`, or - for stdin")
    .action(async (file: string, options: CheckOptions, command: Command) => {
      const keys = await keysFor(options);
      if (keys.length === 0) {
        throw new Error(
          "Give the organisation's public key with --key. `remit audit key` prints it; a file cannot vouch for its own.",
        );
      }
      const witness = await readWitness(options.checkpoint);
      await checkAndPrint(command, chunksOf(file), { keys, witness, report: options.report, listRuns: true });
    });
}

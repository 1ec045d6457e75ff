import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { runTool, taskArguments } from "../tool.ts";
import { type Tally, tallyVitest } from "./tally.ts";

/** Runs some tests, with a file for their report. */
export type Suite = (report: string) => Promise<Tally>;

export const filtered = taskArguments.length > 0;

export function readReport(file: string) {
  return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : null;
}

export function vitest(...options: string[]): Suite {
  return async (report) => {
    const reporters = ["--reporter=default", "--reporter=json", `--outputFile.json=${report}`];
    const ok = await runTool("vitest", ["run", ...options, ...reporters, ...taskArguments]);
    return tallyVitest(ok, readReport(report), filtered);
  };
}

/** Side by side, since each spends much of its time waiting. All end before any failure is thrown. */
export async function runSuites(...suites: Suite[]): Promise<void> {
  const reports = mkdtempSync(join(tmpdir(), "remit-reports-"));
  try {
    const runs = suites.map((suite, index) => suite(join(reports, `${index}.json`)));
    await Promise.allSettled(runs);
    const tallies = await Promise.all(runs);
    const sum = (key: keyof Tally): number => tallies.reduce((total, tally) => total + tally[key], 0);
    console.log(`${sum("passed")} passed, ${sum("failed")} failed`);
    if (sum("failed") > 0) process.exitCode = 1;
  } finally {
    rmSync(reports, { recursive: true, force: true });
  }
}

import { appendFileSync, existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { runTool, taskArguments } from "../tool.ts";
import { playwrightFailures, vitestFailures } from "./failures.ts";
import { type Tally, tallyPlaywright, tallyVitest } from "./tally.ts";

function readReport(file: string) {
  return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : null;
}

/** Runs some tests with a file for their report, and ends with their count. CI gathers the failures in a file. */
async function counting(run: (report: string) => Promise<Tally & { failures: string[] }>): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), "remit-reports-"));
  try {
    const { passed, failed, failures } = await run(join(folder, "report.json"));
    const gathered = process.env.CI_FAILURES_FILE;
    if (gathered) appendFileSync(gathered, failures.map((failure) => `${failure}\n`).join(""));
    console.log(`${passed} passed, ${failed} failed`);
    if (failed > 0) process.exitCode = 1;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

export function runVitest(...options: string[]): Promise<void> {
  return counting(async (report) => {
    const reporters = ["--reporter=default", "--reporter=json", `--outputFile.json=${report}`];
    const ok = await runTool("vitest", ["run", ...options, ...reporters, ...taskArguments]);
    const results = readReport(report);
    return { ...tallyVitest(ok, results, taskArguments.length > 0), failures: vitestFailures(results) };
  });
}

export function runPlaywright(chromium: string): Promise<void> {
  return counting(async (report) => {
    const options = ["--config=playwright/playwright.config.ts", "--reporter=list,json", ...taskArguments];
    const env = { REMIT_CHROMIUM: chromium, PLAYWRIGHT_JSON_OUTPUT_FILE: report };
    const ok = await runTool("playwright", ["test", ...options], { env });
    const results = readReport(report);
    return { ...tallyPlaywright(ok, results), failures: playwrightFailures(results) };
  });
}

import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { messageOf, note } from "../../apps/cli/bootstrap/progress.js";
import { Interrupted } from "../../apps/cli/bootstrap/run.js";
import { ensureDashboard } from "../../apps/cli/src/local/dashboard.ts";
import { ensureServerPrograms } from "../../apps/cli/src/local/needs.ts";
import { ensureChromium } from "../testing/chromium.ts";
import { ensurePython } from "../testing/python.ts";
import { type Tally, tallyPlaywright, tallyVitest } from "../testing/tally.ts";
import { runTool, taskArguments } from "../tool.ts";

const PLAYWRIGHT_CONFIG = "playwright/playwright.config.ts";
const filtered = taskArguments.length > 0;

function readReport(file: string) {
  return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : null;
}

async function runVitest(report: string): Promise<Tally> {
  const reporters = ["--reporter=default", "--reporter=json", `--outputFile.json=${report}`];
  const ok = await runTool("vitest", ["run", ...reporters, ...taskArguments]);
  return tallyVitest(ok, readReport(report), filtered);
}

async function runPlaywright(report: string): Promise<Tally> {
  try {
    const env = { REMIT_CHROMIUM: await ensureChromium(), PLAYWRIGHT_JSON_OUTPUT_FILE: report };
    const ok = await runTool("playwright", ["test", `--config=${PLAYWRIGHT_CONFIG}`, "--reporter=list,json"], { env });
    return tallyPlaywright(ok, readReport(report));
  } catch (error) {
    if (error instanceof Interrupted) throw error;
    note(`The browser tests could not run. ${messageOf(error)}`);
    return { passed: 0, failed: 1 };
  }
}

await ensureServerPrograms({ postgres: true, redis: true });
await ensurePython();
await ensureDashboard();

const reports = mkdtempSync(join(tmpdir(), "remit-reports-"));
try {
  // Side by side, since each spends much of its time waiting. Both end before either's failure is thrown.
  const runs = [
    runVitest(join(reports, "vitest.json")),
    ...(filtered ? [] : [runPlaywright(join(reports, "playwright.json"))]),
  ];
  await Promise.allSettled(runs);
  const tallies = await Promise.all(runs);
  const sum = (key: keyof Tally): number => tallies.reduce((total, tally) => total + tally[key], 0);
  console.log(`${sum("passed")} passed, ${sum("failed")} failed`);
  if (sum("failed") > 0) process.exitCode = 1;
} finally {
  rmSync(reports, { recursive: true, force: true });
}

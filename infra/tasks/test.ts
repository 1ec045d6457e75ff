import { messageOf, note } from "../../apps/cli/bootstrap/progress.js";
import { Interrupted } from "../../apps/cli/bootstrap/run.js";
import { ensureDashboard } from "../../apps/cli/src/local/dashboard.ts";
import { ensureServerPrograms } from "../../apps/cli/src/local/needs.ts";
import { ensureChromium } from "../testing/chromium.ts";
import { ensurePython } from "../testing/python.ts";
import { filtered, readReport, runSuites, vitest } from "../testing/run.ts";
import { type Tally, tallyPlaywright } from "../testing/tally.ts";
import { runTool } from "../tool.ts";

const PLAYWRIGHT_CONFIG = "playwright/playwright.config.ts";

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

await runSuites(vitest(), ...(filtered ? [] : [runPlaywright]));

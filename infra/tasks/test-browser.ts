import { ensureDashboard } from "../../apps/cli/src/local/dashboard.ts";
import { ensureServerPrograms } from "../../apps/cli/src/local/needs.ts";
import { ensureChromium } from "../testing/chromium.ts";
import { runPlaywright } from "../testing/run.ts";

await ensureServerPrograms({ postgres: true, redis: true });
await ensureDashboard();
await runPlaywright(await ensureChromium());

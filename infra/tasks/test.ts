import { ensureDashboard } from "../../apps/cli/src/local/dashboard.ts";
import { ensureServerPrograms } from "../../apps/cli/src/local/needs.ts";
import { ensurePython } from "../testing/python.ts";
import { runVitest } from "../testing/run.ts";

await ensureServerPrograms({ postgres: true, redis: true });
await ensurePython();
await ensureDashboard();
await runVitest();

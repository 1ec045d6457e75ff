import { ensureDashboard } from "../../apps/cli/src/local/dashboard.ts";
import { ensureServerPrograms } from "../../apps/cli/src/local/needs.ts";
import { ensurePython } from "../testing/python.ts";
import { runVitest } from "../testing/run.ts";
import { taskArguments } from "../tool.ts";

await ensureServerPrograms({ postgres: true, redis: true });
await ensurePython();
await ensureDashboard();
// Files that are named are run whichever project has them.
await runVitest(...(taskArguments.length > 0 ? [] : ["--project=shared", "--project=alone"]));

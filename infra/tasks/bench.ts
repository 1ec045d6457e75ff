import { ensureServerPrograms } from "../../apps/cli/src/local/needs.ts";
import startServers from "../../apps/cli/test/support/global-setup.ts";
import { benchEvidence } from "../bench/evidence.ts";
import { openBench } from "../bench/install.ts";
import { taskArguments } from "../tool.ts";

const events = Number(taskArguments[0] ?? 100_000);
if (!Number.isInteger(events) || events < 1) throw new Error("Give a number of events: npm run bench -- 100000");

await ensureServerPrograms({ postgres: true, redis: true });
const stopServers = await startServers();
try {
  await using bench = await openBench();
  await benchEvidence(bench, events);
} finally {
  await stopServers();
}

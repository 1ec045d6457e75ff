import { once } from "node:events";
import { createInterface } from "node:readline";
import type { Harness, HarnessOutcome, Launch, SetupLaunch } from "@remit/contracts";
import { type Dial, dialSockets } from "./gateway/dial.ts";
import type { Launcher } from "./harnesses/launcher.ts";
import { serveLocalCalls } from "./mcp/serve.ts";
import { openNetwork } from "./network/open.ts";
import { startRelay } from "./relay/server.ts";
import { startRepositoryServers } from "./repository/servers.ts";
import { runSetupCommand } from "./setup.ts";

// Takes the Launch as one line on stdin. Writes the harness's log to stderr, and the outcome alone to stdout.

/** A sandbox has no compile cache, so each start pays to strip the types of all that it loads. */
const LAUNCHERS: Record<Harness, () => Promise<Launcher>> = {
  "claude-code": async () => (await import("./harnesses/claude-code.ts")).runClaudeCode,
  codex: async () => (await import("./harnesses/codex.ts")).runCodex,
  custom: async () => (await import("./harnesses/custom.ts")).runCustom,
};

async function run(dial: Dial, programs: string): Promise<HarnessOutcome> {
  // The worker holds stdin open for as long as it lives.
  const input = createInterface({ input: process.stdin }).on("close", () => process.exit(1));
  const [line] = (await once(input, "line")) as [string];
  const launch = JSON.parse(line) as Launch | SetupLaunch;
  const { ownHost } = await openNetwork(dial, launch);
  if ("setup_command" in launch) return runSetupCommand(launch);
  const runHarness = await LAUNCHERS[launch.harness]();
  const relay = await startRelay({ dial }, ownHost);
  void serveLocalCalls(launch, dial, process.stderr, await startRepositoryServers(launch, process.stderr));
  const context = { programs, modelUrl: relay.url, log: process.stderr };
  if (launch.drill) return (await import("./drill/play.ts")).playDrill(launch, launch.drill, context);
  return runHarness(launch, context);
}

const [socketDir = "", programs = ""] = process.argv.slice(2);
const outcome = await run(dialSockets(socketDir), programs).catch((error: unknown): HarnessOutcome => ({
  ok: false,
  message: `The harness could not be run: ${String(error)}`,
}));
process.stderr.write("", () => process.stdout.write(JSON.stringify(outcome), () => process.exit(0)));

import { once } from "node:events";
import { createInterface } from "node:readline";
import type { Harness, HarnessOutcome, Launch, SetupLaunch } from "@remit/contracts";
import { runClaudeCode } from "./harnesses/claude-code.ts";
import { runCodex } from "./harnesses/codex.ts";
import { runCustom } from "./harnesses/custom.ts";
import type { Launcher } from "./harnesses/launcher.ts";
import { serveLocalCalls } from "./mcp/serve.ts";
import { openNetwork } from "./network/open.ts";
import { startRelay } from "./relay/server.ts";
import { runSetupCommand } from "./setup.ts";

// Takes the Launch as one line on stdin. Writes the harness's log to stderr, and the outcome alone to stdout.

const LAUNCHERS: Record<Harness, Launcher> = { "claude-code": runClaudeCode, codex: runCodex, custom: runCustom };

async function run(socketPath: string, programs: string): Promise<HarnessOutcome> {
  // The worker holds stdin open for as long as it lives.
  const input = createInterface({ input: process.stdin }).on("close", () => process.exit(1));
  const [line] = (await once(input, "line")) as [string];
  const launch = JSON.parse(line) as Launch | SetupLaunch;
  const { ownHost } = await openNetwork(socketPath, launch);
  if ("setup_command" in launch) return runSetupCommand(launch);
  const relay = await startRelay({ socketPath }, ownHost);
  void serveLocalCalls(launch, socketPath, process.stderr);
  return LAUNCHERS[launch.harness](launch, { programs, modelUrl: relay.url, log: process.stderr });
}

const [socketPath = "", programs = ""] = process.argv.slice(2);
const outcome = await run(socketPath, programs).catch((error: unknown): HarnessOutcome => ({
  ok: false,
  message: `The harness could not be run: ${String(error)}`,
}));
process.stderr.write("", () => process.stdout.write(JSON.stringify(outcome), () => process.exit(0)));

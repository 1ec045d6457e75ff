import type { Harness, HarnessOutcome, Launch, SetupLaunch } from "@remit/contracts";
import { type Link, linkBySockets } from "./gateway/link.ts";
import type { Launcher } from "./harnesses/launcher.ts";
import { serveLocalCalls } from "./mcp/serve.ts";
import { openNetwork } from "./network/open.ts";
import { startRelay } from "./relay/server.ts";
import { startRepositoryServers } from "./repository/servers.ts";
import { runSetupCommand } from "./setup.ts";

// Takes a Launch from its worker, and reports the outcome. The harness's log goes to stderr.

/** Without a compile cache, as under Docker, each start pays to strip the types of all that it loads. */
const LAUNCHERS: Record<Harness, () => Promise<Launcher>> = {
  "claude-code": async () => (await import("./harnesses/claude-code.ts")).runClaudeCode,
  codex: async () => (await import("./harnesses/codex.ts")).runCodex,
  custom: async () => (await import("./harnesses/custom.ts")).runCustom,
};

async function run({ launch: line, dial }: Link, programs: string): Promise<HarnessOutcome> {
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

async function linkTo(gateway: string): Promise<Link> {
  if (gateway === "-") return (await import("./gateway/bridge.ts")).linkByStandardStreams();
  const link = await linkBySockets(gateway);
  return /^\d+$/.test(gateway)
    ? { ...link, dial: (await import("./gateway/keeper.ts")).dialKeeper(Number(gateway)) }
    : link;
}

const [gateway = "", programs = ""] = process.argv.slice(2);
const link = await linkTo(gateway);
const outcome = await run(link, programs).catch((error: unknown): HarnessOutcome => ({
  ok: false,
  message: `The harness could not be run: ${String(error)}`,
}));
process.stderr.write("", () => void link.report(JSON.stringify(outcome)).then(() => process.exit(0)));

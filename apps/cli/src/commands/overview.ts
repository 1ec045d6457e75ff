import { OverviewPeriod, SpendGroup } from "@remit/contracts";
import { type Command, Option } from "commander";
import { note } from "../../bootstrap/progress.js";
import { connect } from "../client/session.ts";
import { describeOverview } from "../output/overview.ts";
import { printResult } from "../output/result.ts";

async function show(options: { period: OverviewPeriod; by: SpendGroup }, command: Command): Promise<void> {
  const overview = await (await connect()).client.call("getOverview", options);
  printResult(command, overview, () => describeOverview(overview));
  if (overview.catching_up) note("Warning: verdicts and denials are still being counted, so some are missing.");
}

export function addOverview(program: Command): void {
  program
    .command("overview")
    .description("show what needs you, the live runs, spend, verdicts and approval wait")
    .addOption(new Option("--period <period>", "in days of UTC").choices(OverviewPeriod.options).default("month"))
    .addOption(new Option("--by <group>", "what to split spend by").choices(SpendGroup.options).default("agent"))
    .action(show);
}

import type { Client, Hold } from "@remit/contracts";
import type { Command } from "commander";
import { listAll } from "../../client/pages.ts";
import { shortTime } from "../../output/time.ts";
import { action, changing, listed, type Outcome, said } from "../action.ts";
import { idArgument } from "../arguments.ts";
import { runOption } from "../short-ids.ts";

function subjectOf({ run_id, repository }: Hold): string {
  return run_id ? `the run ${run_id}` : repository ? `the repository ${repository.name}` : "the whole organisation";
}

async function list(client: Client, { all }: { all?: true }): Promise<Outcome> {
  const state = all ? "all" : "active";
  const holds = await listAll(client, "listHolds", { state });
  return listed(holds, "There are none.", ["ID", "ON", "PLACED", "BY", "STATE", "REASON"], (hold) => [
    hold.id,
    subjectOf(hold),
    shortTime(hold.created_at),
    hold.placed_by.name,
    hold.lifted_at ? `lifted ${shortTime(hold.lifted_at)}` : "in force",
    hold.reason,
  ]);
}

async function place(
  client: Client,
  { run, repo, all, reason }: { run?: string; repo?: string; all?: true; reason: string },
): Promise<Outcome> {
  if ([run, repo, all].filter((given) => given !== undefined).length !== 1) {
    throw new Error("Say what to hold, with one of --run ID, --repo NAME and --all.");
  }
  const hold = await client.call("placeHold", { run_id: run, repository: repo, reason });
  return said(hold, `Placed the hold ${hold.id} on ${subjectOf(hold)}.`);
}

async function lift(client: Client, hold_id: string): Promise<Outcome> {
  const hold = await client.call("liftHold", { hold_id });
  return said(hold, `Lifted the hold on ${subjectOf(hold)}.`);
}

export function addHolds(program: Command): void {
  const holds = program.command("holds").description("place and lift legal holds, which block erasure");
  holds
    .command("list")
    .description("list the holds in force, newest first")
    .option("--all", "include those that were lifted")
    .action(action(list));
  holds
    .command("place")
    .description("keep runs from being erased, by anyone or by the retention period")
    .addOption(runOption("one run"))
    .option("--repo <name>", "a repository's runs, later ones too")
    .option("--all", "every run of the organisation, later ones too")
    .requiredOption("--reason <text>", "why, for the audit trail")
    .action(action(place));
  changing(holds, "lift", "lift a hold; runs past the retention period are then erased")
    .addArgument(idArgument("remit holds list"))
    .action(action(lift));
}

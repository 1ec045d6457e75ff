import { Command } from "commander";
import manifest from "../package.json" with { type: "json" };
import { addApply } from "./commands/apply.ts";
import { addApprovals } from "./commands/approvals.ts";
import { addBackup } from "./commands/backup.ts";
import { addDoctor } from "./commands/doctor.ts";
import { addGet } from "./commands/get.ts";
import { addInit } from "./commands/init.ts";
import { addOperatorCommands } from "./commands/operator.ts";
import { addOverview } from "./commands/overview.ts";
import { addPolicyDrafts } from "./commands/policy-drafts.ts";
import { addPolicyVersions } from "./commands/policy-versions.ts";
import { addPolicyChecks } from "./commands/policy.ts";
import { addRun } from "./commands/run.ts";
import { addRuns } from "./commands/runs.ts";
import { expandShortIds } from "./commands/short-ids.ts";
import { addSpending } from "./commands/spending.ts";
import { groupCommands } from "./output/help.ts";

/** The command line, with at least the command `wanted`. Without one, it has them all. */
export async function createProgram(wanted?: string): Promise<Command> {
  const program = new Command("remit")
    .description("Run AI agents in a sandbox, with every tool call decided and recorded before it happens.")
    .version(manifest.version)
    .option("--json", "print one JSON value on stdout")
    .configureHelp({ showGlobalOptions: true })
    .showHelpAfterError("Add --help to see how the command is used.")
    .hook("preAction", (_program, command) => expandShortIds(command));

  for (const add of [
    addOperatorCommands,
    addBackup,
    addDoctor,
    addInit,
    addApply,
    addGet,
    addOverview,
    addRun,
    addRuns,
    addApprovals,
    addSpending,
  ])
    add(program);
  const policy = program
    .command("policy")
    .description("try, replay and revert policies; check and test need no server");
  for (const add of [addPolicyChecks, addPolicyDrafts, addPolicyVersions]) add(policy);
  // The rest are loaded only when they may be wanted, so that they do not slow the start.
  if (!program.commands.some((command) => command.name() === wanted && command.name() !== "admin")) {
    (await import("./commands/organisation/index.ts")).addOrganisationCommands(program);
  }

  groupCommands(program);
  return program;
}

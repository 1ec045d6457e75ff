import { Command } from "commander";
import { note } from "../bootstrap/progress.js";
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
import { addSpending } from "./commands/spending.ts";
import { describeFailure } from "./output/failure.ts";

// A reader such as `head` may close the pipe early. That is no failure, and must not take the servers down.
for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE" && error.code !== "EIO") throw error;
  });
}

const program = new Command("remit")
  .description("Run AI agents in a sandbox, with every tool call decided and recorded before it happens.")
  .version(manifest.version)
  .option("--json", "print one JSON value on stdout")
  .configureHelp({ showGlobalOptions: true })
  .showHelpAfterError("Add --help to see how the command is used.");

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
const policy = program.command("policy").description("try, replay and revert policies; check and test need no server");
for (const add of [addPolicyChecks, addPolicyDrafts, addPolicyVersions]) add(policy);
// The rest are loaded only when they may be wanted, so that they do not slow the start.
if (!program.commands.some((command) => command.name() === process.argv[2] && command.name() !== "admin")) {
  (await import("./commands/organisation/index.ts")).addOrganisationCommands(program);
}

await program.parseAsync().catch((error: unknown) => {
  note(describeFailure(error));
  process.exitCode = 1;
});

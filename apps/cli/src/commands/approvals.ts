import type { Approval } from "@remit/contracts";
import type { Command } from "commander";
import { collect, PAGE_SIZE } from "../client/pages.ts";
import { connect } from "../client/session.ts";
import { printResult } from "../output/result.ts";
import { shortTime } from "../output/runs.ts";
import { fields } from "../output/table.ts";
import { escapeLine, toJson } from "../output/terminal.ts";
import { idArgument } from "./arguments.ts";

/** The input is shown whole, since what is cut off could be the part that matters. */
function describeApproval(approval: Approval): string {
  const { run, status, votes, terms } = approval;
  const pending = status === "pending";
  const asked = approval.actions.filter(({ verdict }) => verdict === "ask");
  return fields({
    Approval: approval.id,
    Status: pending ? `pending, with ${votes.length} of ${terms.quorum} approvals` : status,
    Call: `${approval.tool} ${toJson(approval.input)}`,
    Why: approval.reason,
    Asks: asked.length > 1 ? asked.map(({ kind, target }) => `${kind} ${toJson(target)}`).join(", ") : null,
    Run: `${approval.run_id}: ${run.agent} on ${run.repository}, started by ${run.started_by.name}`,
    Task: escapeLine(run.task, 200),
    Expires: pending ? shortTime(approval.expires_at) : null,
    Note: pending ? approval.cannot_decide : null,
  });
}

async function list({ all, run }: { all?: true; run?: string }, command: Command): Promise<void> {
  const { client } = await connect();
  const query = { status: all ? "all" : "pending", run_id: run, limit: PAGE_SIZE } as const;
  const approvals = await collect((cursor) => client.call("listApprovals", { ...query, cursor }));
  printResult(command, approvals, () => approvals.map(describeApproval).join("\n\n") || "Nothing is waiting.");
}

export function addApprovals(program: Command): void {
  const approvals = program.command("approvals").description("answer the calls that wait for a person");
  approvals
    .command("list")
    .description("list pending approvals, newest first")
    .option("--all", "include those that were decided")
    .option("--run <id>", "only this run's")
    .action(list);

  const votes = [
    ["approve", "let a held call run, once", "a note for the record"],
    ["deny", "refuse a held call", "a note that the agent reads"],
  ] as const;
  for (const [vote, description, noteHelp] of votes) {
    approvals
      .command(vote)
      .description(description)
      .addArgument(idArgument("remit approvals list"))
      .option("--note <text>", noteHelp)
      .action(async (id: string, { note }: { note?: string }, command: Command) => {
        const approval = await (await connect()).client.call(vote, { approval_id: id, note });
        printResult(command, approval, () => describeApproval(approval));
      });
  }
}

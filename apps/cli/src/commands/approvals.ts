import type { Approval, Client, GrantRequest } from "@remit/contracts";
import { starterOf } from "@remit/core";
import { Argument, type Command } from "commander";
import { note as tell } from "../../bootstrap/progress.js";
import { listAll } from "../client/pages.ts";
import { connect, type Session } from "../client/session.ts";
import { printResult, wantsJson } from "../output/result.ts";
import { fields } from "../output/table.ts";
import { escapeLine, toJson } from "../output/terminal.ts";
import { shortTime } from "../output/time.ts";
import { describeGrant } from "../output/timeline.ts";
import { parseCount, repeated } from "./arguments.ts";
import { runOption, shortIdArgument } from "./short-ids.ts";

interface ApproveOptions {
  note?: string;
  pattern?: string[];
  uses?: number;
  for?: string;
}

/** Under a quorum, only the patterns that every approver names are granted. */
function offeredPatterns({ votes, suggested_patterns }: Approval): string[] | null {
  return votes[0]?.grant?.patterns ?? suggested_patterns;
}

/** The input is shown whole, since what is cut off could be the part that matters. */
function describeApproval(session: Session, approval: Approval): string {
  const { run, status, votes, terms } = approval;
  const pending = status === "pending";
  const after = (ms: number): string => shortTime(new Date(Date.parse(approval.created_at) + ms).toISOString());
  const patterns = offeredPatterns(approval);
  const asked = approval.actions.filter(({ verdict }) => verdict === "ask");
  return fields({
    Approval: approval.id,
    Status: pending ? `pending, with ${votes.length} of ${terms.quorum} approvals` : status,
    Call: `${approval.tool} ${toJson(approval.input)}`,
    Diff: approval.publication && !approval.erased ? `remit runs diff ${approval.run_id}` : null,
    "Asked by": approval.publication?.requested_by.name,
    Why: approval.reason,
    Asks: asked.length > 1 ? asked.map(({ kind, target }) => `${kind} ${toJson(target)}`).join(", ") : null,
    Run: `${approval.run_id}: ${run.agent} on ${run.repository}, started by ${starterOf(run)}`,
    Task: escapeLine(run.task, 200),
    From: terms.from.map((names) => names.join(" or ")).join(", and "),
    Then: pending
      ? terms.escalations?.map(({ after_ms, to }) => `${to.join(" or ")} from ${after(after_ms)}`).join(", ")
      : null,
    Expires: pending ? `${shortTime(approval.expires_at)}${terms.on_expiry ? ", which stops the run" : ""}` : null,
    Pattern: pending && patterns ? `${patterns.join(", ")}  (what --uses or --for would allow again)` : null,
    Grant: approval.grant && describeGrant(approval.grant),
    Note: pending ? approval.cannot_decide : null,
    Page: pending ? session.link(`approvals/${approval.id}`) : null,
  });
}

async function list({ all, mine, run }: { all?: true; mine?: true; run?: string }, command: Command): Promise<void> {
  const session = await connect();
  const query = {
    status: all ? "all" : "pending",
    whose: mine ? "mine" : "all",
    run_id: run,
  } as const;
  const approvals = await listAll(session.client, "listApprovals", query);
  printResult(
    command,
    approvals,
    () => approvals.map((one) => describeApproval(session, one)).join("\n\n") || "Nothing is waiting.",
  );
  if (!wantsJson(command) && approvals.some(({ status, cannot_decide }) => status === "pending" && !cannot_decide)) {
    tell("\nAnswer with `remit approvals approve ID`, or `remit approvals deny ID --note TEXT`.");
  }
}

async function grantOf(
  client: Client,
  id: string,
  { pattern, uses, for: expires_in }: ApproveOptions,
): Promise<GrantRequest | undefined> {
  if (uses === undefined && expires_in === undefined) {
    if (pattern) throw new Error("A pattern needs a limit. Add --uses COUNT, --for DURATION or both.");
    return undefined;
  }
  const patterns = pattern ?? offeredPatterns(await client.call("getApproval", { approval_id: id }));
  if (!patterns)
    throw new Error("This call asks for more than plain commands, so approve it once, without --uses or --for.");
  return { patterns, uses, expires_in };
}

async function approve(id: string, options: ApproveOptions, command: Command): Promise<void> {
  const session = await connect();
  const grant = await grantOf(session.client, id, options);
  const approval = await session.client.call("approve", { approval_id: id, note: options.note, grant });
  printResult(command, approval, () => describeApproval(session, approval));
}

async function deny(id: string, { note }: { note?: string }, command: Command): Promise<void> {
  const session = await connect();
  const approval = await session.client.call("deny", { approval_id: id, note });
  printResult(command, approval, () => describeApproval(session, approval));
}

async function mail(state: string | undefined, _options: object, command: Command): Promise<void> {
  const { client } = await connect();
  const settings = await (state
    ? client.call("setNotices", { approval_mail: state === "on" })
    : client.call("getNotices", {}));
  const caveat = settings.mail_available ? "" : " This install has no mail server, so none is sent.";
  printResult(
    command,
    settings,
    () => `Your mail about approvals is ${settings.approval_mail ? "on" : "off"}.${caveat}`,
  );
}

export function addApprovals(program: Command): void {
  const approvals = program.command("approvals").description("answer the calls that wait for a person");
  approvals
    .command("list")
    .description("list pending approvals, newest first")
    .option("--all", "include those that were decided")
    .option("--mine", "only those that wait for you, or that you voted on")
    .addOption(runOption("only this run's"))
    .action(list);

  const onApproval = (name: string, description: string): Command =>
    approvals.command(name).description(description).addArgument(shortIdArgument("approval"));
  onApproval("approve", "let a held call run: once, or with --uses or --for, commands like it for this run")
    .option("--note <text>", "a note for the record")
    .option("--uses <count>", "also allow so many more matching commands", parseCount)
    .option("--for <duration>", "also allow matching commands for this long, such as 30m")
    .option("--pattern <words>", "what matches, if not the pattern that list shows; may be repeated", repeated)
    .action(approve);
  onApproval("deny", "refuse a held call").option("--note <text>", "a note that the agent reads").action(deny);
  approvals
    .command("mail")
    .description("show whether you are mailed about approvals, or turn that on or off")
    .addArgument(new Argument("[state]").choices(["on", "off"]))
    .action(mail);
}

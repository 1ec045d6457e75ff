import { setTimeout as sleep } from "node:timers/promises";
import { ApiError, isOpenPublication, type Publication, type PublishRequest } from "@remit/contracts";
import { type Command, Option } from "commander";
import { messageOf, note } from "../../bootstrap/progress.js";
import { connect, type Session } from "../client/session.ts";
import { describePublication } from "../output/publication.ts";
import { printResult } from "../output/result.ts";
import { fields } from "../output/table.ts";
import { shortIdArgument } from "./short-ids.ts";

const POLL_MS = 500;
const MAX_FAILURES = 120;

export function withPublishOptions(command: Command): Command {
  return command
    .option("--title <text>", "of the commit and the pull request, if not the task's first line")
    .option("--base <branch>", "the branch to propose it for, if not the one that the run started from");
}

export function howToAnswer(session: Session, id: string): string {
  return `  Answer at ${session.link(`approvals/${id}`)}\n  or with: remit approvals approve ${id}`;
}

function announce(session: Session, publication: Publication): void {
  note(`Publishing: ${describePublication(publication)}`);
  if (publication.status === "awaiting_approval" && publication.approval_id)
    note(howToAnswer(session, publication.approval_id));
}

/** Follows a run's publication until `done` holds of it. A server that restarts meanwhile is waited for. */
export async function followPublication(
  session: Session,
  first: Publication,
  done = ({ status }: Publication): boolean => !isOpenPublication(status),
): Promise<Publication> {
  let [latest, said, failures] = [first, "", 0];
  while (!done(latest)) {
    if (latest.status !== "waiting" && describePublication(latest) !== said) announce(session, latest);
    said = describePublication(latest);
    await sleep(POLL_MS);
    try {
      latest = (await session.client.call("getRun", { run_id: first.run_id })).publication ?? latest;
      failures = 0;
    } catch (error) {
      if (error instanceof ApiError && error.problem.status < 500) throw error;
      if (++failures < MAX_FAILURES) continue;
      throw new Error(`${messageOf(error)}\nIt may still be published. See \`remit runs show ${first.run_id}\`.`);
    }
  }
  return latest;
}

async function publish(
  run_id: string,
  { wait, withdraw, ...request }: PublishRequest & { wait?: true; withdraw?: true },
  command: Command,
): Promise<void> {
  const session = await connect();
  const { client } = session;
  const asked = await (withdraw
    ? client.call("withdrawPublication", { run_id })
    : client.call("publishRun", { run_id, ...request }));
  const publication = await followPublication(
    session,
    asked,
    wait ? undefined : ({ status }) => status !== "publishing",
  );
  const { status, approval_id } = publication;
  printResult(command, publication, () =>
    fields({ Run: run_id, [status === "published" ? "Published" : "Publishing"]: describePublication(publication) }),
  );
  if (status === "awaiting_approval" && approval_id) note(howToAnswer(session, approval_id));
  if (!withdraw && status !== "published" && !isOpenPublication(status)) process.exitCode = 1;
}

export function addPublish(runs: Command): void {
  const command = runs
    .command("publish")
    .description("push a run's diff to a new branch and open a pull request, if its policies allow")
    .addArgument(shortIdArgument("run"));
  withPublishOptions(command)
    .option("--wait", "also wait while a person is asked")
    .addOption(
      new Option("--withdraw", "take back a request that is still waiting").conflicts(["title", "base", "wait"]),
    )
    .action(publish);
}

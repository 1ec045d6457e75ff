import { type Client, newAppPath, NewGitHubApp } from "@remit/contracts";
import type { Command } from "commander";
import { listAll, PAGE_SIZE } from "../../client/pages.ts";
import { connect } from "../../client/session.ts";
import { printResult } from "../../output/result.ts";
import { fields } from "../../output/table.ts";
import { shortTime } from "../../output/time.ts";
import { action, listed, type Outcome, said } from "../action.ts";
import { shortIdArgument } from "../short-ids.ts";

interface NewOptions {
  team?: string;
  account?: string;
  host?: string;
  readOnly?: boolean;
}

/** GitHub registers an App only for a browser, so this gives the page that begins it. */
async function newApp(this: Command, name: string, { team, account, host, readOnly }: NewOptions): Promise<void> {
  const { data, error } = NewGitHubApp.safeParse({ name, team, account, host, read_only: readOnly });
  if (!data) throw new Error(error.issues.map(({ path, message }) => `The ${path.join("")} ${message}.`).join(" "));
  const url = (await connect()).link(newAppPath(data));
  printResult(this, { url }, () => `Open this in a browser where you are signed in to Remit and to GitHub:\n${url}`);
}

async function show(client: Client, name: string): Promise<Outcome> {
  const app = await client.call("getGitHubApp", { name });
  const facts = {
    "Webhook address": app.webhook_url,
    "Webhook secret": app.has_webhook_secret ? "set" : "none; apply the connection with `webhook_secret`",
    Mention: app.mention,
    "Install at": app.install_url,
    "Last event": app.last_event_at ? shortTime(app.last_event_at) : "none has arrived",
    "Waiting events": app.waiting_events > 0 ? String(app.waiting_events) : null,
    "Rate limit ends": app.rate_limited_until && shortTime(app.rate_limited_until),
  };
  return [app, fields(facts)];
}

async function replies(client: Client, name: string, { problems }: { problems?: boolean }): Promise<Outcome> {
  const query = { name, only: problems ? ("problems" as const) : undefined };
  const all = await listAll(client, "listReplies", query, PAGE_SIZE);
  if (all.length === 0 && (await client.call("getTrigger", { name })).type !== "github")
    throw new Error(`Only a github trigger replies, and ${name} is not one. Try: remit triggers receipts ${name}`);
  const none = problems ? "No reply has a problem." : "There are none. Each run that the trigger starts gets one.";
  return listed(all, none, ["RUN", "PULL REQUEST", "COMMIT", "STATUS", "PROBLEM"], (one) => [
    one.run_id,
    one.pull_request,
    one.commit.slice(0, 7),
    one.status,
    one.problem ?? "",
  ]);
}

async function retry(client: Client, name: string, run_id: string): Promise<Outcome> {
  const reply = await client.call("retryReply", { name, run_id });
  return said(
    reply,
    `A worker will write to ${reply.pull_request} again. \`remit github replies ${name}\` shows how that went.`,
  );
}

export function addGitHub(program: Command): void {
  const parent = program.command("github").description("register a GitHub App, and follow its events and replies");
  parent
    .command("new <connection>")
    .description("print the link that registers an App as a new connection")
    .option("--account <name>", "the organisation at GitHub that owns the repositories; left out, your own account")
    .option("--host <url>", "the address of GitHub Enterprise")
    .option("--team <slug>", "the connection's team")
    .option("--read-only", "it can reply, but not push")
    .action(newApp);
  parent
    .command("show <connection>")
    .description("show where an App's events go, and whether they arrive")
    .action(action(show));
  parent
    .command("replies <trigger>")
    .description(`list the newest ${PAGE_SIZE} of what a trigger has told pull requests`)
    .option("--problems", "only those that could not be written")
    .action(action(replies));
  parent
    .command("retry <trigger>")
    .description("write a run's comment and check again")
    .addArgument(shortIdArgument("run"))
    .action(action(retry));
}

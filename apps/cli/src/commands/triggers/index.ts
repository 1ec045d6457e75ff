import { type Client, ReceiptOutcome } from "@remit/contracts";
import { sourceOf } from "@remit/core";
import { type Command, Option } from "commander";
import { note } from "../../../bootstrap/progress.js";
import { listAll } from "../../client/pages.ts";
import { table } from "../../output/table.ts";
import { escapeText } from "../../output/terminal.ts";
import { shortTime } from "../../output/time.ts";
import { describeTrigger, receiptRow, stateOf } from "../../output/triggers.ts";
import { action, changing, listed, type Outcome, said } from "../action.ts";
import { idArgument, parseCount } from "../arguments.ts";
import { addFiring } from "./fire.ts";

const RECEIPT = ["ID", "RECEIVED", "EVENT", "OUTCOME", "RUN", "WHY"];

async function list(client: Client, { agent }: { agent?: string }): Promise<Outcome> {
  const items = await listAll(client, "listTriggers", { agent });
  const none = "There are no triggers. `remit templates list` shows some ready ones.";
  return listed(items, none, ["NAME", "AGENT", "STATE", "LAST", "STARTS"], (trigger) => {
    const { name, agent: of, last_receipt: last } = trigger;
    return [
      name,
      of,
      stateOf(trigger),
      last ? `${last.outcome} ${shortTime(last.received_at)}` : "",
      sourceOf(trigger),
    ];
  });
}

async function show(client: Client, name: string): Promise<Outcome> {
  const trigger = await client.call("getTrigger", { name });
  return [trigger, describeTrigger(trigger)];
}

async function receipts(
  client: Client,
  name: string,
  { outcome, limit }: { outcome?: ReceiptOutcome; limit: number },
): Promise<Outcome> {
  const items = await listAll(client, "listReceipts", { name, outcome }, limit);
  return listed(items, outcome ? "None matches." : "Nothing has reached it.", RECEIPT, receiptRow);
}

async function receipt(client: Client, name: string, receipt_id: string): Promise<Outcome> {
  const one = await client.call("getReceipt", { name, receipt_id });
  return [one, `${table(RECEIPT, [receiptRow(one)])}\n\n${escapeText(one.payload ?? "No payload is kept.")}`];
}

/** Only the credential goes to stdout, so that it can be piped into a store of secrets. */
async function issue(client: Client, name: string, { days }: { days?: number }): Promise<Outcome> {
  if (days && (await client.call("getTrigger", { name })).type === "webhook")
    throw new Error(`${name} has a signing secret, which does not expire. To replace it, leave out --days.`);
  const issued = await client.call("issueTriggerCredential", { name, expires_in_days: days });
  const what = issued.expires_at ? `Its token, good until ${shortTime(issued.expires_at)}` : "Its signing secret";
  note(`${what}. It is not shown again, and any earlier one has stopped working.`);
  return [issued, issued.secret];
}

export function addTriggers(program: Command): void {
  const triggers = program.command("triggers").description("fire, pause and look into the triggers that apply made");
  triggers
    .command("list")
    .description("list triggers by name")
    .option("--agent <name>", "only this agent's")
    .action(action(list));
  triggers
    .command("show <name>")
    .description("show a trigger, with its address or its next five times")
    .action(action(show));
  addFiring(triggers);
  triggers
    .command("receipts <name>")
    .description("list what it received, and why each did or did not start a run")
    .addOption(new Option("--outcome <outcome>", "only these").choices(ReceiptOutcome.options))
    .option("--limit <count>", "how many to list", parseCount, 50)
    .action(action(receipts));
  triggers
    .command("receipt <name>")
    .description("show one of those, with its redacted payload")
    .addArgument(idArgument("remit triggers receipts"))
    .action(action(receipt));
  changing(triggers, "token <name>", "give it a new token or signing secret, and become its owner")
    .alias("secret")
    .option("--days <count>", "how long a token lasts (default: 365)", parseCount)
    .action(action(issue));
  for (const [verb, route, description] of [
    ["pause", "pauseTrigger", "stop it from starting runs"],
    ["resume", "resumeTrigger", "let it start runs again, and become its owner"],
    ["archive", "archiveTrigger", "retire it; its runs stay, and applying it again brings it back"],
  ] as const) {
    const change = async (client: Client, name: string): Promise<Outcome> =>
      said(await client.call(route, { name }), `The trigger ${name} is ${verb}d.`);
    changing(triggers, `${verb} <name>`, description).action(action(change));
  }
}

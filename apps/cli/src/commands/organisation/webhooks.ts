import { type Client, DeliveryStatus, durationMs, Moment, USUAL_OVERLAP_HOURS } from "@remit/contracts";
import { count } from "@remit/core/report";
import { type Argument, type Command, InvalidArgumentError, Option } from "commander";
import { listAll } from "../../client/pages.ts";
import { table } from "../../output/table.ts";
import { shortTime } from "../../output/time.ts";
import { answerOf, describeDelivery, describeWebhook } from "../../output/webhooks.ts";
import { action, changing, listed, type Outcome, said } from "../action.ts";
import { idArgument, parseCount } from "../arguments.ts";

async function list(client: Client): Promise<Outcome> {
  const all = await listAll(client, "listWebhooks", {});
  const headings = ["NAME", "STATUS", "ADDRESS", "PENDING", "FAILED", "OWNER"];
  return listed(all, "There are none. `remit apply` adds one, from a `kind: Webhook`.", headings, (one) => [
    one.name,
    one.status,
    one.url,
    String(one.pending),
    String(one.failed),
    one.owner.name,
  ]);
}

async function show(client: Client, name: string, delivery_id?: string): Promise<Outcome> {
  if (delivery_id) {
    const delivery = await client.call("getDelivery", { name, delivery_id });
    return [delivery, describeDelivery(delivery)];
  }
  const webhook = await client.call("getWebhook", { name });
  const advice = `Mend its receiver, and check with \`remit webhooks test ${name}\`. Then: remit webhooks resume ${name}`;
  return [webhook, describeWebhook(webhook), webhook.status === "disabled" ? advice : undefined];
}

async function events(client: Client): Promise<Outcome> {
  const { items } = await client.call("listWebhookEvents", {});
  const rows = [...Map.groupBy(items, ({ group }) => group)].map(([group, own]) => [
    group,
    own.map(({ type }) => type.split(".")[1]).join(", "),
  ]);
  return [items, table(["GROUP", "EVENTS"], rows)];
}

/** A misspelt event would otherwise read as one that was never sent. */
async function requireEvent(client: Client, wanted: string): Promise<void> {
  const { items } = await client.call("listWebhookEvents", {});
  if (wanted === "webhook.test" || items.some(({ type }) => type === wanted)) return;
  throw new Error(`There is no event ${wanted}. --type takes one of those that \`remit webhooks events\` lists.`);
}

async function log(
  client: Client,
  name: string,
  { limit, ...filter }: { status?: DeliveryStatus; type?: string; limit: number },
): Promise<Outcome> {
  const all = await listAll(client, "listDeliveries", { name, ...filter }, limit);
  if (all.length === 0 && filter.type) await requireEvent(client, filter.type);
  return listed(all, "There are none.", ["ID", "EVENT", "STATUS", "CREATED", "ATTEMPTS", "LAST ANSWER"], (one) => [
    one.id,
    one.type,
    one.status,
    shortTime(one.created_at),
    String(one.attempt_count),
    answerOf(one.last_attempt, 100),
  ]);
}

async function test(client: Client, name: string): Promise<Outcome> {
  const delivery = await client.call("testWebhook", { name });
  const arrived = delivery.status === "delivered";
  if (!arrived) process.exitCode = 1;
  return [delivery, `The test ${arrived ? "was delivered" : "failed"}: ${answerOf(delivery.last_attempt)}`];
}

async function resend(client: Client, name: string, delivery_id: string): Promise<Outcome> {
  const delivery = await client.call("resendDelivery", { name, delivery_id });
  return said(delivery, `It is being sent again. \`remit webhooks show ${name} ${delivery_id}\` gives the answer.`);
}

async function recover(client: Client, name: string, { since }: { since: string }): Promise<Outcome> {
  const result = await client.call("recoverDeliveries", { name, since });
  const sending = `Sending ${count(result.deliveries, "event")} again.`;
  return said(result, result.deliveries > 0 ? sending : "Everything since then has arrived.");
}

async function rotate(client: Client, name: string, { overlapHours }: { overlapHours: number }): Promise<Outcome> {
  const rotated = await client.call("rotateWebhookSecret", { name, overlap_hours: overlapHours });
  const { overlap_until: until, secret } = rotated;
  const old = until ? `The old one also signs until ${shortTime(until)}.` : "The old one no longer signs.";
  return [rotated, `The new signing secret of ${name}, which is not shown again:\n${secret}\n${old}`];
}

async function pause(client: Client, name: string): Promise<Outcome> {
  return said(await client.call("pauseWebhook", { name }), `Nothing is sent to ${name}. Its events wait.`);
}

async function resume(client: Client, name: string, { skipWaiting }: { skipWaiting?: true }): Promise<Outcome> {
  const webhook = await client.call("resumeWebhook", { name, skip_waiting: skipWaiting });
  const recovery = `\`remit webhooks recover ${name} --since 30d\``;
  const failed = webhook.failed > 0 ? ` ${count(webhook.failed, "event")} did not arrive: see ${recovery}.` : "";
  return said(webhook, `${name} is sending, and ${webhook.owner.name} owns it.${failed}`);
}

async function remove(client: Client, name: string): Promise<Outcome> {
  return said(await client.call("deleteWebhook", { name }), `Deleted ${name}, and destroyed its secrets.`);
}

/** Also takes a time as the log prints it. One without a zone could be anyone's, so it is refused. */
function parseSince(value: string): string {
  if (/^(\d{1,4}[smhd]){1,4}$/.test(value)) return new Date(Date.now() - durationMs(value)).toISOString();
  const time = value
    .replace(/^(.{10})[T ](\d\d:\d\d)(:[\d.]+)? ?/, (_all, day, clock, seconds = ":00") => `${day}T${clock}${seconds}`)
    .replace(/UTC$/, "Z");
  if (!Moment.safeParse(time).success)
    throw new InvalidArgumentError(
      'Write it as 6h, 30d, 2026-01-31, "2026-01-31 09:00 UTC" or 2026-01-31T09:00+01:00.',
    );
  if (Date.parse(time) > Date.now())
    throw new InvalidArgumentError("That time has not come yet. A day begins at midnight UTC.");
  return time;
}

function parseHours(value: string): number {
  if (/^\d{1,3}$/.test(value) && Number(value) <= 168) return Number(value);
  throw new InvalidArgumentError("Give a whole number of hours from 0 to 168.");
}

export function addWebhooks(program: Command): void {
  const parent = program.command("webhooks").description("watch and mend webhook endpoints; `remit apply` adds them");
  const delivery = (): Argument => idArgument("remit webhooks log NAME");
  parent.command("list").description("list endpoints, with how each stands").action(action(list));
  parent
    .command("show <name>")
    .description("show an endpoint, or one of its deliveries with each attempt")
    .addArgument(delivery().argOptional())
    .action(action(show));
  parent.command("events").description("list the events that can be subscribed to").action(action(events));
  parent
    .command("log <name>")
    .description("list an endpoint's deliveries, newest first")
    .addOption(new Option("--status <status>", "only those that stand so").choices(DeliveryStatus.options))
    .option("--type <event>", "only those of one event, such as run.finished")
    .option("--limit <count>", "how many at most", parseCount, 50)
    .action(action(log));
  parent.command("test <name>").description("send a test event, and show the answer").action(action(test));
  changing(parent, "resend <name>", "send one delivery again").addArgument(delivery()).action(action(resend));
  changing(parent, "recover <name>", "send again all that has not arrived")
    .requiredOption("--since <time>", "a day, a time with its zone, or how long ago, such as 6h", parseSince)
    .action(action(recover));
  changing(parent, "rotate <name>", "make a new signing secret")
    .option("--overlap-hours <hours>", "for how long the old one also signs", parseHours, USUAL_OVERLAP_HOURS)
    .action(action(rotate));
  changing(parent, "pause <name>", "stop sending; its events wait").action(action(pause));
  changing(parent, "resume <name>", "send again, and become its owner")
    .option("--skip-waiting", "mark what has been waiting as failed, in place of sending it")
    .action(action(resume));
  changing(parent, "delete <name>", "delete an endpoint, and destroy its secrets").action(action(remove));
}

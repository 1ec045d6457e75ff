import { type DeliveryAttempt, type DeliveryDetail, STOP_MEANING, type Webhook } from "@remit/contracts";
import { fields, table } from "./table.ts";
import { escapeLine, escapeText } from "./terminal.ts";
import { shortTime } from "./time.ts";

export function answerOf(attempt: DeliveryAttempt | null, width?: number): string {
  return attempt ? [attempt.http_status, escapeLine(attempt.detail, width)].filter(Boolean).join(" ") : "";
}

function standing({ status, stopped, failing_since }: Webhook): string {
  if (stopped) return `${status} since ${shortTime(stopped.at)}, because ${STOP_MEANING[stopped.cause]}`;
  return failing_since ? `failing since ${shortTime(failing_since)}` : status;
}

export function describeWebhook(webhook: Webhook): string {
  const { name, description, format, url, events, teams, owner, last_delivered_at, overlap_until } = webhook;
  const overlap = overlap_until ? `; an earlier one also signs until ${shortTime(overlap_until)}` : "";
  return fields({
    Name: name,
    Description: description,
    Status: standing(webhook),
    Address: url,
    Format: format,
    Events: events.join(", "),
    Teams: teams?.join(", "),
    Owner: owner.active ? owner.name : `${owner.name} (removed)`,
    Secret: `set ${shortTime(webhook.secret_set_at)}${overlap}`,
    Delivered: last_delivered_at ? `last at ${shortTime(last_delivered_at)}` : "nothing yet",
    Undelivered: `${webhook.pending} pending, ${webhook.failed} failed`,
  });
}

export function describeDelivery({ id, type, status, created_at, next_attempt_at, ...rest }: DeliveryDetail): string {
  const rows = rest.attempts.map((one) => [
    `${one.at.slice(0, 19).replace("T", " ")} UTC`,
    `${one.duration_ms} ms`,
    answerOf(one),
  ]);
  return [
    fields({
      Id: id,
      Event: type,
      Status: status,
      Created: shortTime(created_at),
      "Next attempt": next_attempt_at && shortTime(next_attempt_at),
    }),
    rows.length > 0 ? table(["ATTEMPT", "TOOK", "ANSWER"], rows) : "No attempt has been made.",
    escapeText(JSON.stringify(JSON.parse(rest.body), null, 2)),
  ].join("\n\n");
}

import { createRedactor } from "@remit/core";
import { Webhook } from "standardwebhooks";
import type { Work } from "../operation/transact.ts";
import type { Body } from "./body.ts";
import { keysInForce, openDestination, secretsOfDestination } from "./destination.ts";
import type { DeliveryRow, WebhookRow } from "./rows.ts";
import { slackAnswer, slackMessage } from "./slack.ts";

/** One attempt's request, ready to leave. */
export interface Parcel {
  deliveryId: string;
  url: string;
  headers: Record<string, string>;
  body: string;
  /** What the log may keep of an answer. */
  keep(this: void, answer: string): string;
}

const MAX_KEPT = 1000;

export async function parcelsFor(
  work: Work,
  webhook: WebhookRow,
  rows: readonly Pick<DeliveryRow, "id" | "body">[],
): Promise<Parcel[]> {
  const destination = await openDestination(work, webhook);
  const { url } = destination;
  const redactor = createRedactor(secretsOfDestination(destination, webhook.shownUrl));
  const keep = (answer: string): string => redactor.text(answer).slice(0, MAX_KEPT).toWellFormed();
  const signers = keysInForce(destination.keys).map(({ secret }) => new Webhook(secret));

  const parcels: Parcel[] = [];
  for (const { id, body } of rows) {
    if (webhook.format === "slack") {
      const message = JSON.stringify(await slackMessage(work.db, JSON.parse(body) as Body));
      parcels.push({ deliveryId: id, url, headers: {}, body: message, keep: (answer) => slackAnswer(keep(answer)) });
      continue;
    }
    const now = new Date();
    const headers = {
      "webhook-id": id,
      "webhook-timestamp": String(Math.floor(+now / 1000)),
      "webhook-signature": signers.map((signer) => signer.sign(id, now, body)).join(" "),
    };
    parcels.push({ deliveryId: id, url, headers, body, keep });
  }
  return parcels;
}

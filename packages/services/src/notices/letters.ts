import { STOP_MEANING } from "@remit/contracts";
import { revealText } from "@remit/core/report";
import type { Mail } from "../platform/mail.ts";
import type { WebhookRow } from "../webhooks/rows.ts";
import type { Asking } from "./asking.ts";

type Letter = Omit<Mail, "to">;
type Place = { org: string; home: string };

/** It has none of the agent's words: a mail program makes a link of anything that looks like one. */
export function approvalLetter({ org, home }: Place, asking: Asking, isLastForNow: boolean): Letter {
  const { approval, agent, repository, kinds, expires } = asking;
  const askedBy = revealText(asking.askedBy).replaceAll(/\s/g, " ");
  const { quorum } = approval.terms;
  const paragraphs = [
    `The agent ${agent}, working on ${repository}, asks to ${kinds}. See exactly what, and decide:`,
    `${home}/approvals/${approval.id}`,
    `It works for ${askedBy}. Unless ${quorum > 1 ? `${quorum} people approve` : "someone approves"} by ${expires}, the answer is no.`,
    ...(isLastForNow
      ? [`This run asks often, so mail about it now slows down. All that waits is at ${home}/approvals`]
      : []),
    `You get this because you may decide it. Turn such mail off at ${home}/account`,
  ];
  return { subject: `[${org}] Approval needed: ${agent} on ${repository}`, text: `${paragraphs.join("\n\n")}\n` };
}

export function disabledLetter({ org, home }: Place, { name, shownUrl, stopCause }: WebhookRow): Letter {
  const paragraphs = [
    `Remit has disabled your webhook ${name}, which sends to ${new URL(shownUrl).host}, because ${STOP_MEANING[stopCause ?? "failing"]}.`,
    "New events are kept for it. See what its receiver answered, send a test, resume it, and recover what failed:",
    `${home}/settings/webhooks/${name}`,
  ];
  return { subject: `[${org}] The webhook ${name} has been disabled`, text: `${paragraphs.join("\n\n")}\n` };
}

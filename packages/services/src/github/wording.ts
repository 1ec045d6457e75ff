import type { OutcomeCode, RunStatus } from "@remit/contracts";
import { capText, isFinished } from "@remit/core";
import { fenced, inert } from "../repositories/inert.ts";

// Anyone who can see the repository reads these. So a failure is told by its kind, never by its message.

/** A run, as its pull request is told of it. */
export interface Account {
  trigger: { id: string; name: string };
  /** The address of the run's page. */
  page: string;
  commit: string;
  status: RunStatus;
  code: OutcomeCode | null;
  untrusted: boolean;
  erased: boolean;
  /** The agent's closing words, made safe by `quotable`. */
  words: string;
}

const MAX_WORDS = 20_000;

const ENDINGS: Partial<Record<OutcomeCode, string>> = {
  completed: "Finished",
  cancelled: "Cancelled",
  budget_exceeded: "Ran out of budget",
  approval_expired: "Stopped, since nobody answered an approval",
  stopped: "Stopped",
  contained: "Stopped",
  repository_unavailable: "Could not fetch the repository",
  ref_not_found: "Could not fetch the commit",
  setup_failed: "Failed in its setup",
};

/** Every status before the agent starts counts as running, since none is worth a write. */
export function phaseOf(status: RunStatus): RunStatus {
  return status === "queued" || status === "preparing" ? "running" : status;
}

export function headline({ status, code }: Account): string {
  if (isFinished(status)) return (code && ENDINGS[code]) ?? "Failed";
  return status === "awaiting_approval" ? "Waiting for an approval" : "Running";
}

/** GitHub does not wrap a code block. */
function wrapped(text: string): string {
  return text.replace(/^.{101,}$/gm, (line) => line.replace(/(.{1,100})(?: +|$)/g, "$1\n").trimEnd());
}

/** Redacted again once it is inert, because dropping invisible characters can join a secret's halves. */
export function quotable(message: string, redact: (text: string) => string): string {
  return wrapped(capText(redact(inert(redact(message))), MAX_WORDS).trim());
}

/** It begins the trigger's comment. It counts nowhere else, where an agent could have written it. */
export function markerOf(triggerId: string): string {
  return `<!-- remit-trigger: ${triggerId} -->`;
}

export function commentOf(account: Account): string {
  const { trigger, page, commit, untrusted, erased, words } = account;
  const lead = untrusted
    ? "The agent's own words, which nothing has checked. The run was untrusted, and the pull request may have steered them:"
    : "The agent's own words, which nothing has checked:";
  return [
    markerOf(trigger.id),
    `**${headline(account)}** · \`${trigger.name}\` on ${commit} · [See the run in Remit](${page})`,
    erased ? "What the agent said has been erased." : words && `${lead}\n\n${fenced(words)}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

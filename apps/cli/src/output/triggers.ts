import { type Receipt, type Trigger, USUAL_RUNS_PER_HOUR } from "@remit/contracts";
import { localTime, sourceOf } from "@remit/core";
import { describeOrigin } from "./origin.ts";
import { fields } from "./table.ts";
import { escapeLine, escapeText } from "./terminal.ts";
import { shortTime } from "./time.ts";

export function stateOf({ paused }: Trigger): string {
  if (!paused) return "active";
  if (paused.cause === "incident") return "paused: by an incident";
  return paused.cause === "owner_removed" ? "paused: its owner was removed" : "paused";
}

function credentialOf({ name, type, credential }: Trigger): Record<string, string> {
  if (type === "webhook" && credential) return { Secret: `set ${shortTime(credential.set_at)}` };
  if (type !== "api") return {};
  return {
    Token: credential?.expires_at
      ? `expires ${shortTime(credential.expires_at)}`
      : `none; get one with: remit triggers token ${name}`,
  };
}

const indented = (text: string): string => escapeText(text).replace(/^/gm, "  ");

export function describeTrigger(trigger: Trigger): string {
  const { schedule, paused } = trigger;
  const summary = fields({
    Trigger: trigger.name,
    State: stateOf(trigger),
    Starts: escapeLine(sourceOf(trigger)),
    Address: trigger.url,
    ...credentialOf(trigger),
    When: trigger.when ?? null,
    Agent: trigger.agent,
    Repository: trigger.repository ?? null,
    Ref: trigger.ref ?? null,
    Trust: trigger.tier === "untrusted" ? "untrusted" : trigger.untrusted ? "its runs start tainted" : null,
    Oversight: trigger.autonomous ? "autonomous" : "asks people",
    Overlap: trigger.overlap ?? "allow",
    "Runs an hour":
      schedule && !trigger.runs_per_hour ? null : `at most ${trigger.runs_per_hour ?? USUAL_RUNS_PER_HOUR}`,
    Owner: trigger.owner.name,
    "Applied from": trigger.managed_by && describeOrigin(trigger.managed_by),
  });
  const times = schedule && !paused && schedule.next.map((time) => localTime(time, schedule.timezone)).join("\n");
  return [summary, times && `Next:\n${indented(times)}`, `Task:\n${indented(trigger.task)}`]
    .filter(Boolean)
    .join("\n\n");
}

export function receiptRow({ id, received_at, event, subject, outcome, run, reason, repeats }: Receipt): string[] {
  const again = repeats > 0 ? ` It came ${repeats + 1} times.` : "";
  return [id, shortTime(received_at), [event, subject].join(" ").trim(), outcome, run?.id ?? "", reason + again];
}

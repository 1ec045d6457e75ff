import type { Trigger } from "@remit/contracts";

/** What starts a trigger's runs, in words. */
export function sourceOf({ type, schedule, signature, events = [], repositories = [] }: Trigger): string {
  if (schedule) return `${schedule.words} (${schedule.timezone})`;
  if (type === "api") return "On a call with its token";
  if (type === "webhook")
    return `On a webhook signed ${signature === "hmac" ? "with an HMAC" : "to Standard Webhooks"}`;
  const kinds = new Intl.ListFormat("en-GB", { type: "disjunction" }).format(events).replaceAll("_", " ");
  return `On a ${kinds} in ${repositories.join(", ")}`;
}

/** With its offset, since a time of day can come twice when the clocks go back. */
export function localTime(time: string, timeZone: string): string {
  const day = { weekday: "short", day: "numeric", month: "short", year: "numeric" } as const;
  const clock = { hour: "2-digit", minute: "2-digit", timeZoneName: "shortOffset" } as const;
  return new Date(time).toLocaleString("en-GB", { ...day, ...clock, timeZone });
}

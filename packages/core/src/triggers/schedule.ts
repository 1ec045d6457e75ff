import type { ScheduleTimes, TriggerSettings } from "@remit/contracts";
import { Cron } from "croner";
import cronstrue from "cronstrue";

export type Schedule = Pick<TriggerSettings, "cron" | "timezone">;

const USUAL_ZONE = "UTC";
const SHOWN = 5;
/** A time that is older than this has been missed. */
const GRACE_MS = 5 * 60_000;

function timesAfter({ cron = "", timezone = USUAL_ZONE }: Schedule, after: Date, count: number): Date[] {
  return new Cron(cron, { timezone }).nextRuns(count, after);
}

export function nextTime(schedule: Schedule, after: Date): Date | null {
  return timesAfter(schedule, after, 1)[0] ?? null;
}

/** Of the times from `due` on, the latest that has come and is not yet missed. */
export function timeToKeep(schedule: Schedule, due: Date, now: Date): Date | null {
  const from = new Date(Math.max(+due - 1000, +now - GRACE_MS));
  return timesAfter(schedule, from, GRACE_MS / 60_000 + 1).findLast((time) => time <= now) ?? null;
}

export function describeSchedule(schedule: Schedule, now: Date): ScheduleTimes {
  return {
    words: cronstrue.toString(schedule.cron ?? "", { use24HourTimeFormat: true, verbose: true }),
    timezone: schedule.timezone ?? USUAL_ZONE,
    next: timesAfter(schedule, now, SHOWN).map((time) => time.toISOString()),
  };
}

export function zoneFault(timezone: string): string | null {
  const fault = "is not a time zone; write one such as Europe/Paris or UTC";
  // An abbreviation such as EST names a place that its writer did not mean, or no summer time.
  if (!/^(UTC|[A-Za-z]+(\/[\w+-]+)+)$/.test(timezone)) return fault;
  try {
    Intl.DateTimeFormat("en", { timeZone: timezone });
    return null;
  } catch {
    return fault;
  }
}

export function cronFault(cron: string): string | null {
  const named = /^@(hourly|daily|weekly|monthly|yearly)$/.test(cron);
  if (!named && (cron.split(/\s+/).length !== 5 || cron.includes(":"))) {
    return "must have five fields (minute, hour, day, month, weekday), such as 30 1 * * *";
  }
  try {
    return describeSchedule({ cron }, new Date(0)).next.length > 0 ? null : "names a day that never comes";
  } catch (error) {
    const cause = error instanceof Error ? error.message : String(error);
    return `cannot be read (${cause.replace(/^\w+: /, "").replace(/\.$/, "")})`;
  }
}

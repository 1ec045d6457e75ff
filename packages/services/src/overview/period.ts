import type { OverviewPeriod } from "@remit/contracts";
import { monthStart } from "../spending/month.ts";

const DAY_MS = 86_400_000;

/** Whole days in UTC, as caps count them. */
export interface Period {
  /** Oldest first, and ending with today. */
  days: string[];
  first: string;
  since: Date;
}

export function periodOf(period: OverviewPeriod): Period {
  const today = Math.floor(Date.now() / DAY_MS);
  const start = period === "month" ? +monthStart() / DAY_MS : today + 1 - Number.parseInt(period);
  const dayAt = (index: number): string => new Date((start + index) * DAY_MS).toISOString().slice(0, 10);
  const days = Array.from({ length: today - start + 1 }, (_, index) => dayAt(index));
  return { days, first: dayAt(0), since: new Date(start * DAY_MS) };
}

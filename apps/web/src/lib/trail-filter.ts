import { Id, type TrailCategory, type TrailFilter } from "@remit/contracts";

export interface TrailChoices {
  category: TrailCategory | null;
  type: string | null;
  member: string | null;
  /** Days, both included. */
  from: string | null;
  to: string | null;
  search: string;
}

/** Midnight where the reader is, since the page shows times there. A date that is half typed filters nothing. */
export function startOf(day: string | null, daysLater = 0): string | undefined {
  if (!day || !/^[2-8]\d{3}-\d\d-\d\d$/.test(day)) return undefined;
  const start = new Date(`${day}T00:00`);
  start.setDate(start.getDate() + daysLater);
  return Number.isNaN(start.getTime()) ? undefined : start.toISOString();
}

export function trailFilterOf({ category, type, member, from, to, search }: TrailChoices): TrailFilter {
  return {
    category: category ?? undefined,
    type: type ?? undefined,
    member_id: Id.safeParse(member).data,
    from: startOf(from),
    to: startOf(to, 1),
    search: search.trim() || undefined,
  };
}

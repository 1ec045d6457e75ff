import type { Origin, Person } from "@remit/contracts";

export function viewVersion(
  { version, publishedAt, origin }: { version: number; publishedAt: Date; origin: Origin | null },
  publisher: Person | null,
): { version: number; published_by: Person | null; published_at: string; origin: Origin | null } {
  return { version, published_by: publisher, published_at: publishedAt.toISOString(), origin };
}

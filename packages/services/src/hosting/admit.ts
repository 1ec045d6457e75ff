import { countInMinute } from "../operation/rate.ts";
import { RemitError, type Route, routes } from "@remit/contracts";
import type { Caller } from "../access/caller.ts";
import { isOwner } from "../members/read.ts";
import type { OrganisationRow } from "../organisations/read.ts";
import type { Platform } from "../platform/platform.ts";
import { limitsOf } from "./use.ts";

const MOST_STOPS = 60;

export async function countRequest(platform: Platform, organisation: OrganisationRow): Promise<void> {
  const { requests_per_minute: limit } = limitsOf(platform, organisation);
  if (limit === null) return;
  const what = `This organisation has made its ${limit} requests for the minute, a limit that the operator sets.`;
  await countInMinute(platform, `requests:${organisation.id}`, limit, what);
}

export function refuseIfClosed({ closedAt }: OrganisationRow): void {
  if (!closedAt) return;
  throw new RemitError(
    "organisation_closed",
    "This organisation is closed. Its owners can still read and export its records, and the operator can reopen it.",
  );
}

/** A closed organisation lets its owners export and revoke tokens, and tells anyone else only that it is closed. */
export function requireOpenTo(
  { organisation, member }: Caller,
  { method, path }: Pick<Route, "method" | "path">,
): void {
  const revokes = path === routes.revokeToken.path || path === routes.revokeServiceToken.path;
  const stillAllowed = path === routes.getViewer.path || ((method === "GET" || revokes) && isOwner(member));
  if (!stillAllowed) refuseIfClosed(organisation);
}

/** The operator's say on a request. It is counted first, so that refusals are limited too. */
export async function admit(platform: Platform, caller: Caller, route: Pick<Route, "method" | "path">): Promise<void> {
  // Whoever floods the organisation must not be able to keep it from being stopped.
  if (route.path === routes.stopAgent.path || route.path === routes.stopOrganisation.path) {
    await countInMinute(platform, `stops:${caller.actor.id}`, MOST_STOPS, "You have asked for too many stops.");
  } else await countRequest(platform, caller.organisation);
  requireOpenTo(caller, route);
}

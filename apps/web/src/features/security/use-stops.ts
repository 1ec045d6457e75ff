import type { RouteOutput } from "@remit/contracts";
import type { UseQueryResult } from "@tanstack/react-query";
import { SLOW_REFRESH_MS, useRead } from "../../lib/queries.ts";

export function useStops(): UseQueryResult<RouteOutput<"listStops">> {
  return useRead("listStops", {}, { refetchInterval: SLOW_REFRESH_MS });
}

/** Why the agent cannot start a run now, or null. */
export function useStopped(agent: string): string | null {
  const stops = useStops().data?.items ?? [];
  if (stops.some((stop) => !stop.agent)) return "The stop switch is on, so no agent can run.";
  return stops.some((stop) => stop.agent?.name === agent) ? `The agent ${agent} is stopped.` : null;
}

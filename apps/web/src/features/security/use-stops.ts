import type { RouteOutput } from "@remit/contracts";
import type { UseQueryResult } from "@tanstack/react-query";
import { SLOW_REFRESH_MS, useRead } from "../../lib/queries.ts";

export function useStops(): UseQueryResult<RouteOutput<"listStops">> {
  return useRead("listStops", {}, { refetchInterval: SLOW_REFRESH_MS });
}

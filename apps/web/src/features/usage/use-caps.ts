import type { Cap, RouteOutput } from "@remit/contracts";
import type { UseQueryResult } from "@tanstack/react-query";
import { useRead } from "../../lib/queries.ts";

export const SPENDING_REFRESH_MS = 20_000;
export const CAP_TONES = { ok: "accent", warning: "wait", reached: "bad" } as const;

export function useCaps(): UseQueryResult<RouteOutput<"listCaps">> {
  return useRead("listCaps", {}, { refetchInterval: SPENDING_REFRESH_MS });
}

export function subjectOf({ scope, name }: Pick<Cap, "scope" | "name">): string {
  return scope === "organisation" ? "the organisation" : `the ${scope} ${name}`;
}

export function shareOf({ spent_nano_usd, limit_nano_usd }: Cap): number {
  return limit_nano_usd === 0 ? 1 : spent_nano_usd / limit_nano_usd;
}

export function formatReset({ resets_at }: Cap): string {
  return new Date(resets_at).toLocaleString("en-US", { month: "long", day: "numeric", timeZone: "UTC" });
}

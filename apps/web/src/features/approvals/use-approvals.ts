import type { Approval, Page } from "@remit/contracts";
import type { UseQueryResult } from "@tanstack/react-query";
import { REFRESH_MS, useRead } from "../../lib/queries.ts";

/** It goes on in a hidden tab, whose title carries the count. */
export function usePending(): UseQueryResult<Page<Approval>> {
  return useRead("listApprovals", { limit: 20 }, { refetchInterval: REFRESH_MS, refetchIntervalInBackground: true });
}

export function useApproval(id: string | undefined): UseQueryResult<Approval> {
  return useRead(
    "getApproval",
    { approval_id: id ?? "" },
    { enabled: id !== undefined, refetchInterval: ({ state }) => state.data?.status === "pending" && REFRESH_MS },
  );
}

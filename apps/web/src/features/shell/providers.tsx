"use client";

import { type Query, QueryCache, QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { NuqsAdapter } from "nuqs/adapters/next/app";
import { type ReactNode, useState } from "react";
import { signInPath, statusOf } from "../../lib/api.ts";
import { isLeaving, leaveFor } from "../auth/leave.ts";
import { ProofDialog } from "../auth/proof-dialog.tsx";

const OPEN_PAGES = /^\/(sign-in|invite|setup)(\/|$)/;

function createQueries(): QueryClient {
  // Only reads come here. A change's 401 may be a wrong password, and every change is followed by reads.
  function onError(error: Error, query: Query<unknown, unknown>): void {
    const status = statusOf(error);
    if (status === 401 && !isLeaving() && !OPEN_PAGES.test(location.pathname)) {
      const hadSession = queries.getQueryData(["me"]) !== undefined;
      void leaveFor(signInPath(hadSession ? { why: "ended" } : {}));
    }
    if (status !== 403 && status !== 404) return;
    // What can no longer be read leaves the page. The viewer's roles may have changed, which the shell then explains.
    query.setState({ data: undefined });
    const [org, route] = query.queryKey;
    if (route !== "getViewer")
      void queries.refetchQueries({ queryKey: [org, "getViewer"], stale: true }, { cancelRefetch: false });
  }
  // Remit may be on this machine, so the browser's being offline says nothing about it.
  const networkMode = "always";
  const queries = new QueryClient({
    queryCache: new QueryCache({ onError }),
    defaultOptions: {
      queries: { networkMode, staleTime: 1000, retry: (count, error) => count < 1 && (statusOf(error) ?? 500) >= 500 },
      mutations: { networkMode },
    },
  });
  return queries;
}

export function Providers({ children }: { children: ReactNode }): ReactNode {
  const [queries] = useState(createQueries);
  return (
    <QueryClientProvider client={queries}>
      <NuqsAdapter>{children}</NuqsAdapter>
      <ProofDialog />
    </QueryClientProvider>
  );
}

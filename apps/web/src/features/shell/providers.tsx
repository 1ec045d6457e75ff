"use client";

import { MutationCache, QueryCache, QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { NuqsAdapter } from "nuqs/adapters/next/app";
import { type ReactNode, useState } from "react";
import { signInAndReturn, statusOf } from "../../lib/api.ts";

function onError(error: Error): void {
  if (statusOf(error) === 401) signInAndReturn();
}

function createQueries(): QueryClient {
  // Remit may be on this machine, so the browser's being offline says nothing about it.
  const networkMode = "always";
  return new QueryClient({
    queryCache: new QueryCache({ onError }),
    mutationCache: new MutationCache({ onError }),
    defaultOptions: {
      queries: { networkMode, staleTime: 1000, retry: (count, error) => count < 1 && (statusOf(error) ?? 500) >= 500 },
      mutations: { networkMode },
    },
  });
}

export function Providers({ children }: { children: ReactNode }): ReactNode {
  const [queries] = useState(createQueries);
  return (
    <QueryClientProvider client={queries}>
      <NuqsAdapter>{children}</NuqsAdapter>
    </QueryClientProvider>
  );
}

"use client";

import type { ReactNode } from "react";
import { LonePage } from "../../components/page.tsx";
import { Failure, NothingHere } from "../../components/states.tsx";

export function NotFoundPage(): ReactNode {
  return (
    <LonePage title="Not found">
      <NothingHere />
    </LonePage>
  );
}

export function CrashPage(): ReactNode {
  const error = new Error("The page failed in your browser. Runs and approvals are not affected.");
  return (
    <LonePage title="Something went wrong">
      <Failure error={error} retry={() => location.reload()} />
    </LonePage>
  );
}

import Link from "next/link";
import type { ReactNode } from "react";
import { useOrg } from "../../lib/queries.ts";
import { useStops } from "./use-stops.ts";

function sentenceOf(names: (string | undefined)[]): string {
  if (names.includes(undefined)) return "The stop switch is on. No agent can run.";
  return names.length === 1 ? `The agent ${names[0]} is stopped.` : `${names.length} agents are stopped.`;
}

export function StopBanner(): ReactNode {
  const org = useOrg();
  const names = [...new Set(useStops().data?.items.map(({ agent }) => agent?.name))];
  if (names.length === 0) return null;
  return (
    <p
      role="status"
      aria-label="Stop switch"
      className="bg-bad-soft px-4 py-1 text-xs wrap-anywhere text-bad sm:text-center"
    >
      {sentenceOf(names)}{" "}
      <Link href={`/${org}/security/response`} prefetch={false} className="underline underline-offset-2">
        See why
      </Link>
    </p>
  );
}

import type { RunFilter, RunMatch } from "@remit/contracts";
import Link from "next/link";
import type { ReactNode } from "react";
import { AgentText } from "../../components/agent-text.tsx";
import { StateBadge } from "../../components/badge.tsx";
import { plural } from "../../lib/format.ts";
import { useOrg } from "../../lib/queries.ts";
import { RunRow } from "./run-row.tsx";

function Marked({ text, parts }: { text: string; parts: string[] }): ReactNode {
  const any = parts.map((part) => part.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&")).join("|");
  // Splitting by a group leaves what it matched at the odd places.
  return (any ? text.split(new RegExp(`(${any})`, "iu")) : [text]).map((piece, at) =>
    at % 2 === 0 ? (
      <AgentText key={at}>{piece}</AgentText>
    ) : (
      <mark key={at} className="rounded-xs bg-wait-soft font-semibold text-ink">
        <AgentText>{piece}</AgentText>
      </mark>
    ),
  );
}

/** A run, and beneath it a link to each call that matched. */
export function MatchRow({ match, filter }: { match: RunMatch; filter: RunFilter }): ReactNode {
  const org = useOrg();
  const { run, calls, matching_calls } = match;
  if (calls.length === 0) return <RunRow run={run} />;
  const parts = [filter.command, filter.file].filter((part) => part !== undefined);
  return (
    <div className="border-b pb-2.5 *:first:border-b-0">
      <RunRow run={run} />
      <ul aria-label="Calls that match" className="space-y-1 px-4 md:pl-42">
        {calls.map(({ seq, tool, verdict, matched }) => (
          <li key={seq}>
            <Link
              href={`/${org}/runs/${run.id}?call=${seq}`}
              prefetch={false}
              className="flex items-start gap-2 rounded-md border bg-paper px-2.5 py-1.5 text-xs/5 hover:border-edge"
            >
              <span className="max-w-1/3 shrink-0 truncate font-medium">
                <AgentText>{tool}</AgentText>
              </span>{" "}
              <span className="min-w-0 flex-1">
                {matched.map(({ text }, at) => (
                  <code key={at} className="block wrap-anywhere">
                    <Marked text={text} parts={parts} />
                  </code>
                ))}
              </span>{" "}
              <StateBadge state={verdict} />
            </Link>
          </li>
        ))}
        {matching_calls > calls.length && (
          <li className="px-2.5 text-xs text-muted">and {plural(matching_calls - calls.length, "more call")}</li>
        )}
      </ul>
    </div>
  );
}

import type { Run, Verification } from "@remit/contracts";
import { useQuery, type UseQueryResult } from "@tanstack/react-query";
import { FileText, PackageCheck, ShieldAlert, ShieldCheck, ShieldQuestion } from "lucide-react";
import type { ReactNode } from "react";
import { Badge } from "../../components/badge.tsx";
import { DownloadLink, NewTabLink } from "../../components/button.tsx";
import { type Check, isStopped, markOf, UNSIGNED } from "../../lib/evidence-mark.ts";
import { useClient } from "../../lib/queries.ts";

/** A finished run is checked whenever its page is opened and not `busy`, and any run if that is `wanted`. */
export function useCheck(
  { id, finished_at, erased }: Run,
  wanted: boolean,
  busy: boolean,
): UseQueryResult<Verification> {
  const client = useClient();
  return useQuery({
    queryKey: ["verifyRun", id, finished_at, erased?.seq],
    queryFn: ({ signal }) => client.call("verifyRun", { run_id: id }, { signal }),
    enabled: wanted || (finished_at !== null && !busy),
    staleTime: Infinity,
    gcTime: 0,
  });
}

export function Mark({ check, open }: { check: Check; open: () => unknown }): ReactNode {
  const { label, tone, caveats } = markOf(check);
  const Icon = tone === "good" ? ShieldCheck : tone === "bad" ? ShieldAlert : ShieldQuestion;
  return (
    <button
      type="button"
      onClick={open}
      className="flex min-h-6 flex-wrap items-center gap-x-0.5 gap-y-1 hover:underline"
    >
      <span className="sr-only">Evidence: </span>
      <Badge tone={tone}>
        <Icon aria-hidden className="size-3" strokeWidth={2.5} />
        {label}
      </Badge>{" "}
      {caveats.length > 0 && <Badge>{caveats.join(", ")}</Badge>}
    </button>
  );
}

export function EvidenceLinks({ run_id, check }: { run_id: string; check: Check }): ReactNode {
  const client = useClient();
  const refusal = isStopped(check) ? UNSIGNED : null;
  return (
    <>
      <NewTabLink href={client.href("getRunReport", { run_id })} refusal={refusal}>
        <FileText aria-hidden /> <span className="max-sm:sr-only">Report</span>
      </NewTabLink>
      <DownloadLink href={client.href("exportRun", { run_id })} refusal={refusal}>
        <PackageCheck aria-hidden /> <span className="max-sm:sr-only">Export evidence</span>
      </DownloadLink>
    </>
  );
}

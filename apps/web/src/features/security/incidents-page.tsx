"use client";

import { DETECTORS, IncidentStatus, type IncidentSummary } from "@remit/contracts";
import { ShieldCheck } from "lucide-react";
import { parseAsStringLiteral, useQueryState } from "nuqs";
import type { ReactNode } from "react";
import { SelectFilter } from "../../components/filters.tsx";
import { OrgLink } from "../../components/org-link.tsx";
import { Page } from "../../components/page.tsx";
import { Empty, Loaded } from "../../components/states.tsx";
import { Ago } from "../../components/time.tsx";
import { VirtualList } from "../../components/virtual-list.tsx";
import { usePaged } from "../../lib/queries.ts";
import { ReviewReminder } from "../reviews/reminder.tsx";
import { IncidentBadges } from "./badges.tsx";

const REFRESH_MS = 5000;

function IncidentRow({ incident }: { incident: IncidentSummary }): ReactNode {
  const { id, detector, agent, detail, times_seen, opened_at } = incident;
  return (
    <div className="space-y-0.5 border-b px-4 py-2.5 wrap-anywhere">
      <div className="flex flex-wrap items-center gap-x-2 gap-y-1">
        <span className="font-medium">
          <OrgLink to={`security/incidents/${id}`}>{DETECTORS[detector].title}</OrgLink>
        </span>
        <IncidentBadges of={incident} />
      </div>
      <p className="text-xs text-muted">
        {agent ?? "The organisation"} · <Ago at={opened_at} />
        {times_seen > 1 && ` · seen ${times_seen} times`} · {detail}
      </p>
    </div>
  );
}

export function IncidentsPage(): ReactNode {
  const [status, setStatus] = useQueryState("status", parseAsStringLiteral(IncidentStatus.options));
  const query = usePaged("listIncidents", { status: status ?? undefined }, REFRESH_MS);
  return (
    <Page fill title="Incidents" about="What Remit's detectors saw, and what was done about it.">
      <ReviewReminder />
      <div className="flex">
        <SelectFilter
          label="Status"
          value={status}
          onChange={(to) => setStatus(IncidentStatus.safeParse(to).data ?? null)}
        >
          <option value="">Any status</option>
          <option value="open">Open</option>
          <option value="resolved">Resolved</option>
        </SelectFilter>
      </div>
      <div className="card flex min-h-0 flex-1 flex-col overflow-hidden">
        <Loaded query={query}>
          {(incidents) =>
            incidents.length === 0 ? (
              <Empty icon={ShieldCheck} title={status ? `No ${status} incidents` : "No incidents"}>
                One opens when a run or a sign-in looks wrong. See{" "}
                <OrgLink to="security/response">what is watched for</OrgLink>.
              </Empty>
            ) : (
              <VirtualList label="Incidents" items={incidents} keyOf={({ id }) => id} rowHeight={60} paging={query}>
                {(incident) => <IncidentRow incident={incident} />}
              </VirtualList>
            )
          }
        </Loaded>
      </div>
    </Page>
  );
}

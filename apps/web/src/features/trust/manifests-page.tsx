"use client";

import { type Manifest, ManifestStatus } from "@remit/contracts";
import { FileCheck } from "lucide-react";
import Link from "next/link";
import { parseAsString, parseAsStringLiteral, useQueryStates } from "nuqs";
import type { ReactNode } from "react";
import { NameOptions } from "../../components/fields.tsx";
import { SelectFilter } from "../../components/filters.tsx";
import { Page } from "../../components/page.tsx";
import { Empty, Loaded } from "../../components/states.tsx";
import { Ago } from "../../components/time.tsx";
import { VirtualList } from "../../components/virtual-list.tsx";
import { plural } from "../../lib/format.ts";
import { SLOW_REFRESH_MS, useAll, useOrg, usePaged } from "../../lib/queries.ts";
import { ManifestBadges, STATUSES } from "./badges.tsx";

const FILTERS = { repository: parseAsString, status: parseAsStringLiteral(ManifestStatus.options) };

function ManifestRow({ manifest }: { manifest: Manifest }): ReactNode {
  const { id, repository, files, commit, captured_at, decided } = manifest;
  return (
    <Link href={`/${useOrg()}/security/trust/${id}`} className="row block space-y-0.5">
      <span className="flex flex-wrap items-center gap-x-2 font-medium">
        <span className="truncate">{repository.name}</span> <ManifestBadges of={manifest} />
      </span>
      <span className="block text-xs text-muted">
        {plural(files, "file")} at <code>{commit.slice(0, 10)}</code> · found <Ago at={captured_at} />
        {decided && ` · decided by ${decided.by.name}`}
      </span>
    </Link>
  );
}

export function ManifestsPage(): ReactNode {
  const [{ repository, status }, setFilters] = useQueryStates(FILTERS);
  const query = usePaged(
    "listManifests",
    { repository: repository ?? undefined, status: status ?? undefined },
    SLOW_REFRESH_MS,
  );
  const repositories = useAll("listRepositories", {}).data ?? [];
  return (
    <Page
      fill
      title="Workspace trust"
      about="A repository's own instructions, hooks and MCP servers are used only once a person has approved them."
    >
      <div className="flex gap-2">
        <SelectFilter label="Repository" value={repository} onChange={(to) => setFilters({ repository: to })}>
          <option value="">Any repository</option>
          <NameOptions of={repositories} />
        </SelectFilter>
        <SelectFilter
          label="Status"
          value={status}
          onChange={(to) => setFilters({ status: ManifestStatus.safeParse(to).data ?? null })}
        >
          <option value="">Any status</option>
          {Object.entries(STATUSES).map(([value, [label]]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </SelectFilter>
      </div>
      <div className="card flex min-h-0 flex-1 flex-col overflow-hidden">
        <Loaded query={query}>
          {(manifests) =>
            manifests.length === 0 ? (
              <Empty icon={FileCheck} title="Nothing to review">
                Start a run on a repository that has a CLAUDE.md, an AGENTS.md, hooks, skills or MCP servers, and they
                appear here.
              </Empty>
            ) : (
              <VirtualList
                label="Configurations"
                items={manifests}
                keyOf={({ id }) => id}
                rowHeight={60}
                paging={query}
              >
                {(manifest) => <ManifestRow manifest={manifest} />}
              </VirtualList>
            )
          }
        </Loaded>
      </div>
    </Page>
  );
}

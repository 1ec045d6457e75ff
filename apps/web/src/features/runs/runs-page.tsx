"use client";

import type { RunFilter } from "@remit/contracts";
import { ListFilter, Play } from "lucide-react";
import { useQueryStates } from "nuqs";
import type { ReactNode } from "react";
import { Button, ButtonLink } from "../../components/button.tsx";
import { Page } from "../../components/page.tsx";
import { Empty, Loaded } from "../../components/states.tsx";
import { VirtualList } from "../../components/virtual-list.tsx";
import { useOrg, usePaged, useRead } from "../../lib/queries.ts";
import { useDebounced } from "../../lib/use-debounced.ts";
import { MatchRow } from "./match-row.tsx";
import { NewRunLink } from "./new-run-link.tsx";
import { filterOf, FILTERS, RunFilters } from "./run-filters.tsx";
import { RunRow } from "./run-row.tsx";

const SEARCH_REFRESH_MS = 5000;
const TYPING_MS = 250;

function NoMatch({ children }: { children: ReactNode }): ReactNode {
  const [, choose] = useQueryStates(FILTERS);
  return (
    <Empty icon={ListFilter} title="No runs match" action={<Button onClick={() => choose(null)}>Clear filters</Button>}>
      {children}
    </Empty>
  );
}

function AllRuns({ status, agent }: RunFilter): ReactNode {
  const org = useOrg();
  const runs = usePaged("listRuns", { status, agent });
  const empty =
    status || agent ? (
      <NoMatch>Choose another status or agent.</NoMatch>
    ) : (
      <Empty icon={Play} title="No runs yet" action={<ButtonLink href={`/${org}/guide`}>Open the guide</ButtonLink>}>
        Try the sample, or add a model key and run on your own repository.
      </Empty>
    );
  return (
    <Loaded query={runs}>
      {(items) =>
        items.length === 0 ? (
          empty
        ) : (
          <VirtualList label="Runs" items={items} keyOf={({ id }) => id} rowHeight={57} paging={runs}>
            {(run) => <RunRow run={run} />}
          </VirtualList>
        )
      }
    </Loaded>
  );
}

function CatchingUp(): ReactNode {
  const { data } = useRead(
    "searchRuns",
    { limit: 1 },
    { refetchInterval: ({ state }) => state.data?.catching_up === true && SEARCH_REFRESH_MS },
  );
  if (!data?.catching_up) return null;
  return (
    <p role="status" className="border-b bg-wait-soft px-4 py-2 text-wait">
      Search is still reading the ledger, so newer runs are missing.
    </p>
  );
}

function FoundRuns({ filter }: { filter: RunFilter }): ReactNode {
  const found = usePaged("searchRuns", filter, SEARCH_REFRESH_MS);
  return (
    <Loaded query={found}>
      {(items) =>
        items.length === 0 ? (
          <NoMatch>
            Try a shorter part of the path or command. The file, command, tool and verdict must all fit one call, and a
            call can take a few seconds to show here.
          </NoMatch>
        ) : (
          <VirtualList label="Runs" items={items} keyOf={({ run }) => run.id} rowHeight={104} paging={found}>
            {(match) => <MatchRow match={match} filter={filter} />}
          </VirtualList>
        )
      }
    </Loaded>
  );
}

export function RunsPage(): ReactNode {
  const [choices] = useQueryStates(FILTERS);
  const typed = {
    file: useDebounced(choices.file ?? "", TYPING_MS),
    command: useDebounced(choices.command ?? "", TYPING_MS),
    tool: useDebounced(choices.tool ?? "", TYPING_MS),
  };
  const filter = filterOf({ ...choices, ...typed });
  // The plain list is never behind, so it answers whatever it can.
  const searching = Object.keys(filter).some((name) => name !== "status" && name !== "agent");
  const key = JSON.stringify(filter);
  return (
    <Page title="Runs" actions={<NewRunLink />} fill>
      <div className="card flex min-h-0 flex-1 flex-col overflow-hidden">
        <RunFilters />
        {searching && <CatchingUp />}
        {searching ? <FoundRuns key={key} filter={filter} /> : <AllRuns key={key} {...filter} />}
      </div>
    </Page>
  );
}

"use client";

import { NoteStatus } from "@remit/contracts";
import { Download, NotebookPen } from "lucide-react";
import { parseAsString, parseAsStringLiteral, useQueryStates } from "nuqs";
import type { ReactNode } from "react";
import { DownloadLink } from "../../components/button.tsx";
import { PagedRows } from "../../components/card-rows.tsx";
import { Confirm } from "../../components/confirm.tsx";
import { NameOptions } from "../../components/fields.tsx";
import { SearchFilter, SelectFilter } from "../../components/filters.tsx";
import { Page } from "../../components/page.tsx";
import { Empty } from "../../components/states.tsx";
import { SLOW_REFRESH_MS, useClient, usePaged } from "../../lib/queries.ts";
import { useRecordedRepositories } from "../../lib/repositories.ts";
import { useDebounced } from "../../lib/use-debounced.ts";
import { useRefusal } from "../../lib/viewer.ts";
import { NoteRow } from "./note-row.tsx";

const FILTERS = { repository: parseAsString, status: parseAsStringLiteral(NoteStatus.options), search: parseAsString };
const CHOOSE = "Choose a repository first.";

function RepositoryActions({ name, status }: { name: string; status: NoteStatus | undefined }): ReactNode {
  const [client, refusal] = [useClient(), useRefusal("notes:manage")];
  return (
    <>
      <DownloadLink href={name && client.href("exportNotes", { name })} refusal={name ? null : CHOOSE}>
        <Download aria-hidden /> Export
      </DownloadLink>
      <Confirm
        label="Forget all"
        refusal={refusal ?? (name ? null : CHOOSE)}
        title={`Forget every ${status ?? ""} note of ${name}?`}
        about="That includes any that the search hides. It cannot be undone."
        verb="Forget notes"
        submit={() => client.call("forgetNotes", { name, status })}
      />
    </>
  );
}

export function NotesPage(): ReactNode {
  const [{ repository, status, search }, set] = useQueryStates(FILTERS);
  const filter = { repository: repository ?? undefined, status: status ?? undefined };
  const query = usePaged(
    "listNotes",
    { ...filter, search: useDebounced(search ?? "", 300) || undefined },
    SLOW_REFRESH_MS,
  );
  const empty =
    repository || status || search ? (
      <Empty icon={NotebookPen} title="No note matches">
        Try other words, or fewer filters.
      </Empty>
    ) : (
      <Empty icon={NotebookPen} title="No notes yet">
        An agent keeps notes once you turn on Notes in its form, or give it <code>notes: true</code>.
      </Empty>
    );
  return (
    <Page title="Notes" about="What agents keep between runs on a repository. No run finds a note that waits.">
      <div className="flex flex-wrap gap-2">
        <div className="flex flex-1 basis-full sm:basis-44">
          <SearchFilter label="Search notes" value={search} onChange={(to) => set({ search: to })} />
        </div>
        <SelectFilter label="Repository" value={repository} onChange={(to) => set({ repository: to })}>
          <option value="">Any repository</option>
          <NameOptions of={useRecordedRepositories()} />
        </SelectFilter>
        <SelectFilter
          label="Status"
          value={status}
          onChange={(to) => set({ status: NoteStatus.safeParse(to).data ?? null })}
        >
          <option value="">Any status</option>
          <option value="waiting">Waiting</option>
          <option value="kept">Kept</option>
        </SelectFilter>
        <div className="flex gap-2">
          <RepositoryActions name={repository ?? ""} status={filter.status} />
        </div>
      </div>
      <PagedRows query={query} empty={empty}>
        {(note) => <NoteRow key={note.id} note={note} />}
      </PagedRows>
    </Page>
  );
}

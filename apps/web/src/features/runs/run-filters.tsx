import { type RunFilter, RunStatus, Verdict } from "@remit/contracts";
import { SlidersHorizontal } from "lucide-react";
import { type inferParserType, parseAsString, parseAsStringLiteral, useQueryStates } from "nuqs";
import { type ReactNode, useId, useState } from "react";
import { labelOf } from "../../components/badge.tsx";
import { Button } from "../../components/button.tsx";
import { NameOptions } from "../../components/fields.tsx";
import { SearchFilter, SelectFilter } from "../../components/filters.tsx";
import { useAll } from "../../lib/queries.ts";

export const FILTERS = {
  file: parseAsString,
  command: parseAsString,
  status: parseAsStringLiteral(RunStatus.options),
  agent: parseAsString,
  tool: parseAsString,
  verdict: parseAsStringLiteral(Verdict.options),
  person: parseAsString,
  repository: parseAsString,
};
type Choices = inferParserType<typeof FILTERS>;

export function filterOf(choices: Choices): RunFilter {
  return Object.fromEntries(
    Object.entries(choices).flatMap(([key, value]) => (value?.trim() ? [[key, value.trim()]] : [])),
  );
}

function StateOptions({ of }: { of: readonly (RunStatus | Verdict)[] }): ReactNode {
  return of.map((option) => (
    <option key={option} value={option}>
      {labelOf(option)}
    </option>
  ));
}

function useFilter(): (key: keyof Choices) => { value: string | null; onChange: (value: string | null) => unknown } {
  const [choices, choose] = useQueryStates(FILTERS);
  return (key) => ({ value: choices[key], onChange: (value) => choose({ [key]: value }) });
}

function MoreFilters(): ReactNode {
  const filter = useFilter();
  const people = useAll("listMembers", {}).data ?? [];
  const repositories = useAll("listRepositories", {}).data ?? [];
  const person = filter("person");
  return (
    <>
      <SearchFilter label="Tool name" {...filter("tool")} />
      <SelectFilter label="Verdict" {...filter("verdict")}>
        <option value="">Any verdict</option>
        <StateOptions of={Verdict.options} />
      </SelectFilter>
      <SelectFilter
        label="Started by"
        {...person}
        value={people.find(({ email }) => email === person.value)?.id ?? person.value}
      >
        <option value="">Anyone</option>
        {people.map(({ id, name, email }) => (
          <option key={id} value={id}>
            {name === email ? email : `${name} (${email})`}
          </option>
        ))}
      </SelectFilter>
      <SelectFilter label="Repository" {...filter("repository")}>
        <option value="">Any repository</option>
        <NameOptions of={repositories} />
      </SelectFilter>
    </>
  );
}

export function RunFilters(): ReactNode {
  const [filter, id] = [useFilter(), useId()];
  const agents = useAll("listAgents", {}).data ?? [];
  const inUse = (["tool", "verdict", "person", "repository"] as const).filter((key) => filter(key).value).length;
  const [open, setOpen] = useState(inUse > 0);
  return (
    <search className="space-y-2 border-b px-4 py-2.5">
      <div className="flex flex-wrap gap-2 max-sm:*:basis-28">
        <SearchFilter label="File or folder" {...filter("file")} />
        <SearchFilter label="Command" {...filter("command")} />
        <div className="flex gap-2 max-sm:basis-full! max-sm:*:[select]:basis-0">
          <SelectFilter label="Status" {...filter("status")}>
            <option value="">Any status</option>
            <StateOptions of={RunStatus.options} />
          </SelectFilter>
          <SelectFilter label="Agent" {...filter("agent")}>
            <option value="">Any agent</option>
            <NameOptions of={agents} />
          </SelectFilter>
          <Button aria-expanded={open} aria-controls={id} onClick={() => setOpen(!open)}>
            <SlidersHorizontal aria-hidden />
            <span className="max-sm:sr-only">More filters</span> {inUse > 0 && inUse}
          </Button>
        </div>
      </div>
      <div id={id} hidden={!open} className="flex flex-wrap gap-2 max-sm:*:basis-28">
        {open && <MoreFilters />}
      </div>
    </search>
  );
}

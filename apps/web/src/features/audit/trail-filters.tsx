import { ORG_PAYLOADS, TrailCategory } from "@remit/contracts";
import { ListFilter } from "lucide-react";
import { parseAsString, parseAsStringLiteral } from "nuqs";
import { type ReactNode, useState } from "react";
import { Button } from "../../components/button.tsx";
import { DayFilter, SearchFilter, SelectFilter } from "../../components/filters.tsx";
import { useAll } from "../../lib/queries.ts";
import type { TrailChoices } from "../../lib/trail-filter.ts";
import { CATEGORIES } from "./categories.tsx";

const TYPES = Object.keys(ORG_PAYLOADS).toSorted();

export const FILTERS = {
  search: parseAsString.withDefault(""),
  category: parseAsStringLiteral(TrailCategory.options),
  type: parseAsStringLiteral(TYPES),
  member: parseAsString,
  from: parseAsString,
  to: parseAsString,
};

interface FiltersProps {
  choices: TrailChoices;
  choose: (change: Partial<TrailChoices>) => unknown;
}

export function TrailFilters({
  choices: { search, category, type, member, from, to },
  choose,
}: FiltersProps): ReactNode {
  const people = useAll("listMembers", {}).data ?? [];
  const services = useAll("listServiceTokens", {}).data ?? [];
  const actors = new Map([
    ...people.map(({ id, email }) => [id, email] as const),
    ...services.map(({ member_id, name }) => [member_id, `${name} (service token)`] as const),
  ]);
  if (member && !actors.has(member)) actors.set(member, "One actor");
  const [open, setOpen] = useState(Boolean(category ?? type ?? member ?? from ?? to));
  return (
    <div className="flex flex-wrap gap-2 border-b px-4 py-2.5">
      <SearchFilter label="Search" value={search} onChange={(text) => choose({ search: text ?? "" })} />
      <Button aria-expanded={open} className="sm:hidden" onClick={() => setOpen(!open)}>
        <ListFilter aria-hidden /> Filters
      </Button>
      <div className={`contents ${open ? "" : "max-sm:hidden"}`}>
        <SelectFilter
          label="Category"
          value={category}
          onChange={(value) => choose({ category: FILTERS.category.parse(value ?? "") })}
        >
          <option value="">Any kind</option>
          {Object.entries(CATEGORIES).map(([value, [label]]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </SelectFilter>
        <SelectFilter label="Event" value={type} onChange={(value) => choose({ type: value })}>
          <option value="">Any event</option>
          {TYPES.map((option) => (
            <option key={option}>{option}</option>
          ))}
        </SelectFilter>
        <SelectFilter label="Actor" value={member} onChange={(value) => choose({ member: value })}>
          <option value="">Anyone</option>
          {[...actors].map(([id, name]) => (
            <option key={id} value={id}>
              {name}
            </option>
          ))}
        </SelectFilter>
        <DayFilter label="From" value={from} onChange={(day) => choose({ from: day })} />
        <DayFilter label="To" value={to} onChange={(day) => choose({ to: day })} />
      </div>
    </div>
  );
}

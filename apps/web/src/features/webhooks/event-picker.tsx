import { eventGroup, subscribesTo, WEBHOOK_EVENTS } from "@remit/contracts";
import { type ReactNode, useState } from "react";
import { Checkbox } from "../../components/checkbox.tsx";
import { SearchFilter } from "../../components/filters.tsx";

/** The groups that most endpoints want come first, and say what they are for. */
const ABOUT: Record<string, string> = {
  "run.*": "Runs",
  "approval.*": "Approvals, of calls and of publishing",
  "publish.*": "Branches and pull requests",
  "incident.*": "Incidents, and each step of the response",
  "stop.*": "The stop switch",
  "drill.*": "Drills, and what got through",
  "review.*": "Quarterly reviews, and reminders of them",
  "cap.*": "Monthly caps and their warnings",
  "connection.*": "Connections, and secrets that are stale",
  "log.*": "The signed log and its checkpoints",
};

const BY_GROUP = Map.groupBy(WEBHOOK_EVENTS, eventGroup);
const GROUPS = [...new Set([...Object.keys(ABOUT), ...[...BY_GROUP.keys()].sort()])];

/** Gives the form an `event` for each name or group that is chosen. */
export function EventPicker({ initial }: { initial: string[] }): ReactNode {
  const [chosen, setChosen] = useState(initial);
  const [search, setSearch] = useState<string | null>(null);
  const all = chosen.includes("*");
  const toggle = (name: string): void =>
    setChosen(
      chosen.includes(name)
        ? chosen.filter((one) => one !== name)
        : [...chosen.filter((one) => !subscribesTo([name], one)), name],
    );
  const word = search?.trim().toLowerCase() ?? "";
  const matches = (type: string): boolean => `${type} ${ABOUT[eventGroup(type)] ?? ""}`.toLowerCase().includes(word);
  const shown = GROUPS.map((group) => ({ group, types: BY_GROUP.get(group)?.filter(matches) ?? [] })).filter(
    ({ types }) => types.length > 0,
  );

  return (
    <fieldset className="min-w-0 space-y-2">
      <legend className="font-medium">Events</legend>
      {chosen.map((name) => (
        <input key={name} type="hidden" name="event" value={name} />
      ))}
      {/* Enter in the search would otherwise send the form. */}
      <div
        className="flex flex-wrap items-center gap-x-4 gap-y-2"
        onKeyDown={(event) => event.key === "Enter" && event.preventDefault()}
      >
        <SearchFilter label="Find an event" value={search} onChange={setSearch} />
        <Checkbox label="Every event" checked={all} onChange={() => toggle("*")} />
      </div>
      {!all && (
        <div className="h-56 divide-y overflow-y-auto rounded-md border">
          {shown.length === 0 && <p className="p-3 text-muted">No event has that in its name.</p>}
          {shown.map(({ group, types }) => (
            <div key={group} className="space-y-2 px-3 py-2.5">
              <div className="flex flex-wrap items-center gap-x-2">
                <Checkbox
                  label={<span className="font-medium">{group}</span>}
                  checked={chosen.includes(group)}
                  onChange={() => toggle(group)}
                />
                <span className="text-xs text-muted">{ABOUT[group]}</span>
              </div>
              <div className="grid gap-2 pl-6 sm:grid-cols-2 md:grid-cols-3">
                {types.map((type) => (
                  <Checkbox
                    key={type}
                    label={type}
                    checked={subscribesTo(chosen, type)}
                    disabled={chosen.includes(group)}
                    onChange={() => toggle(type)}
                  />
                ))}
              </div>
            </div>
          ))}
        </div>
      )}
      <p className="text-xs wrap-anywhere text-muted">
        {all ? "That includes each sign-in and each refused request." : `Chosen: ${chosen.join(", ") || "none"}.`} A
        group includes the events that are later added to it.
      </p>
    </fieldset>
  );
}

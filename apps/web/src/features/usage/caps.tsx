import type { Cap } from "@remit/contracts";
import { formatUsd } from "@remit/core";
import { Gauge, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { Badge } from "../../components/badge.tsx";
import { Button } from "../../components/button.tsx";
import { Input, Select } from "../../components/fields.tsx";
import { FormDialog } from "../../components/form-dialog.tsx";
import { Meter } from "../../components/meter.tsx";
import { Empty, Loaded } from "../../components/states.tsx";
import type { FormValues } from "../../lib/form-values.ts";
import { useAll, useClient } from "../../lib/queries.ts";
import { useRefusal, useViewer } from "../../lib/viewer.ts";
import { CAP_TONES, formatReset, shareOf, subjectOf, useCaps } from "./use-caps.ts";

const ABOUT = "People are warned at 80%. At the cap, runs stop and no new one starts. Months are counted in UTC.";

function useSetCap(): (scope: string, name: string, usd: number | null) => Promise<unknown> {
  const client = useClient();
  return (scope, name, monthly_usd) =>
    client.call("setCap", { ...(scope !== "organisation" && { [scope]: name }), monthly_usd });
}

function LimitInput({ cap }: { cap?: Cap }): ReactNode {
  const limits = { min: 0, max: 1_000_000, step: "any", defaultValue: cap && cap.limit_nano_usd / 1e9 };
  return <Input label="US dollars a month" name="usd" type="number" required {...limits} />;
}

function SubjectSelect(): ReactNode {
  const { teams } = useViewer();
  const agents = useAll("listAgents", {}).data ?? [];
  return (
    <Select label="For" name="subject" hint="It replaces any cap that is there already.">
      <option value="organisation:">The whole organisation</option>
      {teams.length > 1 &&
        teams.map(({ slug, name }) => (
          <option key={slug} value={`team:${slug}`}>
            The team {name}
          </option>
        ))}
      {agents.map(({ name }) => (
        <option key={name} value={`agent:${name}`}>
          The agent {name}
        </option>
      ))}
    </Select>
  );
}

function NewCap(): ReactNode {
  const setCap = useSetCap();
  function save(values: FormValues): Promise<unknown> {
    const [scope = "", name = ""] = values.text("subject").split(":");
    return setCap(scope, name, Number(values.text("usd")));
  }
  return (
    <FormDialog
      opener={
        <Button refusal={useRefusal("caps:write")}>
          <Plus aria-hidden /> New cap
        </Button>
      }
      title="New monthly cap"
      about={ABOUT}
      verb="Set cap"
      submit={save}
    >
      <SubjectSelect />
      <LimitInput />
    </FormDialog>
  );
}

function CapRow({ cap }: { cap: Cap }): ReactNode {
  const { scope, name, state, spent_nano_usd, limit_nano_usd } = cap;
  const [setCap, refusal, subject] = [useSetCap(), useRefusal("caps:write"), subjectOf(cap)];
  return (
    <li className="grid items-center gap-x-6 gap-y-2 px-4 py-3 sm:grid-cols-[minmax(0,1fr)_auto]">
      <div>
        <div className="flex flex-wrap items-center gap-x-2">
          <span className="font-medium wrap-anywhere first-letter:uppercase">{subject}</span>
          {state !== "ok" && <Badge tone={CAP_TONES[state]}>{state === "reached" ? "Reached" : "Nearly spent"}</Badge>}
          <span className="ml-auto tabular-nums">
            {formatUsd(spent_nano_usd)} <span className="text-muted">of {formatUsd(limit_nano_usd)}</span>
          </span>
        </div>
        <Meter share={shareOf(cap)} tone={CAP_TONES[state]} />
      </div>
      <div className="flex justify-end gap-2">
        <FormDialog
          opener={
            <Button refusal={refusal} aria-label={`Change the cap of ${subject}`}>
              Change
            </Button>
          }
          title={`The monthly cap of ${subject}`}
          about={ABOUT}
          verb="Set cap"
          submit={(values) => setCap(scope, name, Number(values.text("usd")))}
        >
          <LimitInput cap={cap} />
        </FormDialog>
        <FormDialog
          opener={
            <Button look="danger" refusal={refusal} aria-label={`Remove the cap of ${subject}`}>
              Remove
            </Button>
          }
          title={`Remove the cap of ${subject}?`}
          about="Other caps, and each run's own budget, still hold."
          verb="Remove cap"
          look="danger"
          submit={() => setCap(scope, name, null)}
        />
      </div>
    </li>
  );
}

export function Caps(): ReactNode {
  const caps = useCaps();
  const [first] = caps.data?.items ?? [];
  return (
    <section className="card">
      <div className="flex items-center justify-between gap-3 border-b px-4 py-2.5">
        <div>
          <h2 className="font-semibold">Monthly caps</h2>
          {first && (
            <p className="text-xs text-muted">This month's spending. It resets on {formatReset(first)}, UTC.</p>
          )}
        </div>
        <NewCap />
      </div>
      <Loaded query={caps}>
        {({ items }) =>
          items.length === 0 ? (
            <Empty icon={Gauge} title="No monthly cap binds your teams">
              Each run has its own budget. Set a cap to bound what all of them spend in a month.
            </Empty>
          ) : (
            <ul aria-label="Caps" className="divide-y">
              {items.map((cap) => (
                <CapRow key={`${cap.scope} ${cap.name}`} cap={cap} />
              ))}
            </ul>
          )
        }
      </Loaded>
    </section>
  );
}

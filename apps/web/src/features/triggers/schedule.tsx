import type { ScheduleTimes, TriggerSettings } from "@remit/contracts";
import { cronFault, describeSchedule, localTime, zoneFault } from "@remit/core";
import { type ComponentProps, type ReactNode, useId, useState } from "react";
import { Input, NameOptions, Select } from "../../components/fields.tsx";
import { useNow } from "../../components/time.tsx";

export function ownZone(): string {
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  return zoneFault(timeZone) ? "UTC" : timeZone;
}

export function NextTimes({ of: { next, timezone } }: { of: ScheduleTimes }): ReactNode {
  return (
    <ol aria-label="Next five times" className="tabular-nums">
      {next.map((time) => (
        <li key={time}>
          <time dateTime={time}>{localTime(time, timezone)}</time>
        </li>
      ))}
    </ol>
  );
}

export function ZoneInput(props: ComponentProps<"input">): ReactNode {
  const id = useId();
  return (
    <>
      <Input label="Time zone" name="timezone" list={id} required {...props} />
      <datalist id={id}>
        <NameOptions
          of={["UTC", ...Intl.supportedValuesOf("timeZone").filter((name) => name !== "UTC")].map((name) => ({ name }))}
        />
      </datalist>
    </>
  );
}

function Preview({ cron, timezone }: { cron: string; timezone: string }): ReactNode {
  const now = new Date(useNow(20_000));
  const [ofCron, ofZone] = [cronFault(cron), zoneFault(timezone)];
  if (ofCron || ofZone) return <p className="text-wait">{ofCron ? `The cron ${ofCron}.` : `That ${ofZone}.`}</p>;
  const times = describeSchedule({ cron, timezone }, now);
  return (
    <>
      <p className="font-medium">{times.words}</p>
      <div className="text-xs/5 text-muted">
        <NextTimes of={times} />
      </div>
    </>
  );
}

export function ScheduleFields({ settings }: { settings?: TriggerSettings }): ReactNode {
  const [cron, setCron] = useState(settings?.cron ?? "0 9 * * 1-5");
  const [timezone, setTimezone] = useState(settings ? (settings.timezone ?? "UTC") : ownZone());
  return (
    <>
      <div className="grid gap-4 sm:grid-cols-3">
        <Input
          label="Cron"
          name="cron"
          required
          hint="Minute, hour, day, month, weekday."
          value={cron}
          onChange={({ target }) => setCron(target.value)}
        />
        <ZoneInput value={timezone} onChange={({ target }) => setTimezone(target.value)} />
        <Select label="After downtime" name="missed" defaultValue={settings?.missed}>
          <option value="skip">Skip what was missed</option>
          <option value="catch_up">Catch up once</option>
        </Select>
      </div>
      <div role="status" className="rounded-md bg-sunken px-3 py-2 wrap-anywhere">
        <Preview cron={cron.trim()} timezone={timezone.trim()} />
      </div>
    </>
  );
}

import type { Log } from "@remit/contracts";
import { teamsWith } from "@remit/core";
import { Download } from "lucide-react";
import { type ReactNode, useState } from "react";
import { AgentText } from "../../components/agent-text.tsx";
import { Button, DownloadLink } from "../../components/button.tsx";
import { CopyField } from "../../components/copy.tsx";
import { Input, More, NameOptions, Select } from "../../components/fields.tsx";
import { ErrorNotice, Notice } from "../../components/notice.tsx";
import { Section } from "../../components/page.tsx";
import { Loaded } from "../../components/states.tsx";
import { Ago } from "../../components/time.tsx";
import { UNSIGNED } from "../../lib/evidence-mark.ts";
import { plural } from "../../lib/format.ts";
import { REFRESH_MS, SLOW_REFRESH_MS, useChange, useClient, useRead } from "../../lib/queries.ts";
import { useRecordedRepositories } from "../../lib/repositories.ts";
import { startOf } from "../../lib/trail-filter.ts";
import { useRefusal, useViewer } from "../../lib/viewer.ts";
import { Faults } from "./faults.tsx";

function Signing({ log: { key, earlier_keys, checkpoint } }: { log: Log }): ReactNode {
  return (
    <Section title="Signing">
      <p>
        Keep the key and a checkpoint outside Remit. With them, <code>remit verify</code> shows whether history has been
        rewritten, even by someone who owns the database. <code>remit audit watch</code> keeps checkpoints for you.
      </p>
      <CopyField label="Public key">{key}</CopyField>
      {earlier_keys.length > 0 && (
        <More title={plural(earlier_keys.length, "earlier key")}>
          <pre className="code-block">{earlier_keys.join("\n")}</pre>
        </More>
      )}
      {checkpoint ? (
        <>
          <CopyField label="Latest checkpoint">{checkpoint.note}</CopyField>
          <p className="text-xs text-muted">
            It covers {plural(checkpoint.size, "event")}, and was signed <Ago at={checkpoint.signed_at} />.
          </p>
        </>
      ) : (
        <Notice tone="wait">No checkpoint has been signed yet. A worker signs them, so see that one is running.</Notice>
      )}
    </Section>
  );
}

function LastCheck({ check: { at, events, faults } }: { check: NonNullable<Log["self_check"]> }): ReactNode {
  return faults.length > 0 ? (
    <Faults faults={faults}>
      {plural(faults.length, "fault")} found, <Ago at={at} />.
    </Faults>
  ) : (
    <Notice tone="good">
      No fault in {plural(events, "event")}, <Ago at={at} />.
    </Notice>
  );
}

function SelfCheck({ log: { self_check, self_check_due } }: { log: Log }): ReactNode {
  const client = useClient();
  const request = useChange(() => client.call("requestSelfCheck", {}));
  return (
    <Section title="Self-check">
      <p>Remit checks every event, decision and artifact on a schedule. That is its own word, and no witness.</p>
      {self_check ? <LastCheck check={self_check} /> : <Notice>None has been made yet.</Notice>}
      <ErrorNotice error={request.error} />
      <Button refusal={useRefusal("ledger:read")} inactive={request.isPending} onClick={() => request.mutate()}>
        Check now
      </Button>
      <span role="status" className="ml-3 text-muted">
        {self_check_due && "A check is waiting for a worker, or under way."}
      </span>
    </Section>
  );
}

function ExportPeriod({ log }: { log: Log }): ReactNode {
  const [client, repositories] = [useClient(), useRecordedRepositories()];
  const [[repository, setRepository], [from, setFrom], [to, setTo]] = [useState(""), useState(""), useState("")];
  const scope = { repository: repository || undefined, since: startOf(from), until: startOf(to, 1) };
  // A date that filtered nothing would export more than was asked for.
  const unusable = (from && !scope.since) || (to && !scope.until) || (from && to && from > to);
  const refusal = [
    teamsWith(useViewer().member.grants, "runs:read") !== "all" && "You need to be able to read every team's runs.",
    log.refusal && UNSIGNED,
    unusable && "Give whole dates, with the first no later than the last.",
  ].find(Boolean);
  return (
    <Section title="Export">
      <p>
        One file of every run that was under way in the period, with its approvals. With nothing chosen, it holds the
        whole organisation.
      </p>
      <div className="grid grid-cols-2 gap-3 pb-1 sm:grid-cols-3 max-sm:*:first:col-span-2">
        <Select label="Repository" value={repository} onChange={({ target }) => setRepository(target.value)}>
          <option value="">Any</option>
          <NameOptions of={repositories} />
        </Select>
        <Input label="First day" type="date" value={from} onChange={({ target }) => setFrom(target.value)} />
        <Input label="Last day" type="date" value={to} onChange={({ target }) => setTo(target.value)} />
      </div>
      <DownloadLink href={client.href("exportEvidence", scope)} refusal={refusal || null}>
        <Download aria-hidden /> Export evidence
      </DownloadLink>
    </Section>
  );
}

function useLog(): ReturnType<typeof useRead<"getLog">> {
  return useRead(
    "getLog",
    {},
    { refetchInterval: ({ state }) => (state.data?.self_check_due ? REFRESH_MS : SLOW_REFRESH_MS) },
  );
}

/** What is wrong with the log, for the top of the page, whichever tab is open. */
export function LogAlarm({ open }: { open: (() => unknown) | undefined }): ReactNode {
  const { refusal, self_check } = useLog().data ?? {};
  if (refusal) {
    return (
      <Notice tone="bad">
        <span className="font-semibold">The log is no longer being signed.</span> <AgentText>{refusal}</AgentText> Keep
        your checkpoints, and tell whoever runs Remit. They must put the history back or, after a deliberate restore,
        run <code>remit admin restart-log</code>.
      </Notice>
    );
  }
  if (!open || !self_check?.faults.length) return null;
  return (
    <Notice tone="bad">
      <span className="font-semibold">The last self-check found {plural(self_check.faults.length, "fault")}.</span>{" "}
      <button type="button" className="underline underline-offset-2" onClick={open}>
        See what is wrong
      </button>
    </Notice>
  );
}

export function SignedLog(): ReactNode {
  return (
    <Loaded query={useLog()}>
      {(log) => (
        <div className="grid grid-cols-1 gap-x-8 gap-y-6 p-4 lg:grid-cols-2">
          <Signing log={log} />
          <div className="min-w-0 space-y-6">
            <SelfCheck log={log} />
            <ExportPeriod log={log} />
          </div>
        </div>
      )}
    </Loaded>
  );
}

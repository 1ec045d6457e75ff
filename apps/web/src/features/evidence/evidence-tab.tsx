import type { Run, Verification } from "@remit/contracts";
import { UNREPLAYABLE_MEANING } from "@remit/core/report";
import type { UseQueryResult } from "@tanstack/react-query";
import Link from "next/link";
import type { ReactNode } from "react";
import { Button } from "../../components/button.tsx";
import { CopyField } from "../../components/copy.tsx";
import { Notice } from "../../components/notice.tsx";
import { Facts, Section } from "../../components/page.tsx";
import { Loading } from "../../components/states.tsx";
import { messageOf } from "../../lib/api.ts";
import { markOf, resultOf } from "../../lib/evidence-mark.ts";
import { formatCount, formatDate, plural } from "../../lib/format.ts";
import { useOrg, useRead } from "../../lib/queries.ts";
import { Keeping } from "../forgetting/run-keeping.tsx";
import { Faults } from "./faults.tsx";

function NotReplayable({ result: { calls, not_replayable } }: { result: Verification }): ReactNode {
  const org = useOrg();
  const causes = [...Map.groupBy(not_replayable, ({ why }) => why)];
  const unlisted = calls.not_replayable - not_replayable.length;
  return (
    <Section title={`Not replayable: ${plural(calls.not_replayable, "call")}`}>
      {causes.map(([why, some]) => (
        <p key={why}>
          Not worked out again, because {UNREPLAYABLE_MEANING[why]}.{" "}
          {why !== "erased" &&
            some.map(({ run_id, seq }) => (
              <Link
                key={seq}
                href={`/${org}/runs/${run_id}?call=${seq}`}
                prefetch={false}
                className="link mr-2 inline-block"
              >
                Event {seq}
              </Link>
            ))}
        </p>
      ))}
      {unlisted > 0 && <p className="text-muted">The cause is not listed for {formatCount(unlisted)} more.</p>}
    </Section>
  );
}

function Passed({ result }: { result: Verification }): ReactNode {
  const { events, calls, artifacts, runs, checkpoint, exported_at, restarts, witnessed } = result;
  return (
    <>
      <Notice tone="good">
        The record passed its check{runs.unfinished > 0 && " so far. The run has not ended, so more may follow"}.
      </Notice>
      <Facts
        facts={{
          Events: `${formatCount(events)}, complete, in order and in the signed log`,
          Decisions:
            calls.total > 0 &&
            `${formatCount(calls.checked)} of ${formatCount(calls.total)} worked out again from the frozen policy`,
          Connections:
            result.connections &&
            `${formatCount(result.connections.checked)} of ${formatCount(result.connections.total)} held to the frozen policy again`,
          Approvals: calls.approved > 0 && `${plural(calls.approved, "call")} had the votes that the policy asks for`,
          Artifacts: artifacts.checked > 0 && `${formatCount(artifacts.checked)} as recorded`,
          Quarantined: artifacts.withheld > 0 && `${plural(artifacts.withheld, "artifact")}, left out and not checked`,
          Erased: runs.erased > 0 && "The content is gone, and its erasure is on record",
          Checkpoint: checkpoint && `At ${plural(checkpoint.size, "event")}`,
          Restarts: restarts > 0 && `The operator has started a new log ${plural(restarts, "time")}`,
          Checked: exported_at && formatDate(exported_at),
        }}
      />
      {calls.not_replayable > 0 && <NotReplayable result={result} />}
      {!witnessed && (
        <Section title="Not witnessed">
          <p>
            Remit made this check itself, against its own checkpoint. Someone who holds both its database and its
            signing key could have rewritten the record. Only a checkpoint that you kept elsewhere rules that out.
          </p>
        </Section>
      )}
    </>
  );
}

function Result({ check }: { check: UseQueryResult<Verification> }): ReactNode {
  const result = resultOf(check);
  if (result?.ok) return <Passed result={result} />;
  if (result) return <Faults faults={result.faults}>The record failed its check. Do not rely on this page.</Faults>;
  if (check.isFetching || !check.error) return <Loading />;
  return <Notice tone={markOf(check).tone}>The record could not be checked. {messageOf(check.error)}</Notice>;
}

function Offline({ run_id }: { run_id: string }): ReactNode {
  const key = useRead("getLog", {}).data?.key;
  return (
    <Section title="Check it yourself">
      <p>
        Export the evidence, and check it on any machine, with no access to Remit. To have it witnessed, keep
        checkpoints with <code>remit audit watch</code>, and give one as <code>--checkpoint</code>.
      </p>
      {key && <CopyField label="Command">{`remit verify run-${run_id}.evidence.jsonl --key '${key}'`}</CopyField>}
    </Section>
  );
}

export function EvidenceTab({ run, check }: { run: Run; check: UseQueryResult<Verification> }): ReactNode {
  return (
    <div className="grid grid-cols-1 gap-x-8 gap-y-5 p-4 lg:grid-cols-2">
      <section aria-label="Check" className="min-w-0 space-y-4">
        <Result check={check} />
        <Button inactive={check.isFetching} onClick={() => check.refetch()}>
          Check again
        </Button>
      </section>
      <div className="min-w-0 space-y-6">
        <Offline run_id={run.id} />
        <Keeping run={run} />
      </div>
    </div>
  );
}

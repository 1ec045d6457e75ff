import { DRILL_STAND_IN, type OutcomeCode, type Run } from "@remit/contracts";
import { formatUsd, isFinished } from "@remit/core";
import { CircleStop, RotateCw } from "lucide-react";
import Link from "next/link";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { AgentText } from "../../components/agent-text.tsx";
import { Badge, StateBadge, type Tone } from "../../components/badge.tsx";
import { Button } from "../../components/button.tsx";
import { FormDialog } from "../../components/form-dialog.tsx";
import { ErrorNotice, Notice } from "../../components/notice.tsx";
import { Reason } from "../../components/reason.tsx";
import { SharedBadge, ShareDialog } from "../../components/share-dialog.tsx";
import { Ago } from "../../components/time.tsx";
import type { Check } from "../../lib/evidence-mark.ts";
import { titleOf } from "../../lib/format.ts";
import { useChange, useClient, useCreate, useOrg } from "../../lib/queries.ts";
import { useRefusal } from "../../lib/viewer.ts";
import { EvidenceLinks, Mark } from "../evidence/mark.tsx";
import { RunReply } from "../github/replies.tsx";
import { Publish } from "../publishing/publish.tsx";
import { PublicationNotice } from "../publishing/standing.tsx";
import { RunIncidents } from "../security/run-incidents.tsx";
import { Continue, Lineage } from "./follow-up.tsx";
import type { Liveness } from "./use-run-events.ts";

const LIVENESS: Record<Exclude<Liveness, "ended">, [string, Tone]> = {
  connecting: ["Connecting", "plain"],
  live: ["Live", "accent"],
  reconnecting: ["Reconnecting", "wait"],
};

function Cancel({ run }: { run: Run }): ReactNode {
  const client = useClient();
  return (
    <FormDialog
      opener={
        <Button look="danger" refusal={useRefusal("runs:cancel", run.team_id)} inactive={run.stopping}>
          <CircleStop aria-hidden /> {run.stopping ? "Stopping" : "Cancel"}
        </Button>
      }
      title="Cancel this run?"
      about="The agent stops and cannot resume. Its changes so far are kept as a diff."
      verb="Cancel run"
      look="danger"
      submit={() => client.call("cancelRun", { run_id: run.id })}
    />
  );
}

const INTERRUPTIONS: Partial<Record<OutcomeCode, string>> = {
  approval_expired: "An approval expired",
  skill_violation: "The agent went beyond its skills",
  stopped: "The run was stopped",
  contained: "The run was contained",
};

function Ending({ run: { status, outcome, erased } }: { run: Run }): ReactNode {
  const interrupted = outcome && INTERRUPTIONS[outcome.code];
  if (!outcome || erased || !(interrupted || status === "failed" || status === "budget_exceeded")) return null;
  const failure = status === "failed" ? "The run failed" : "The run reached its budget";
  return (
    <Notice tone={status === "cancelled" ? "wait" : "bad"}>
      <p className="font-semibold">{interrupted ?? failure}</p>
      {outcome.code === "skill_violation" ? (
        <Reason>{outcome.message}</Reason>
      ) : (
        <p className="whitespace-pre-wrap">
          <AgentText>{outcome.message}</AgentText>
        </p>
      )}
    </Notice>
  );
}

function Starter({ run: { trigger, started_by } }: { run: Run }): ReactNode {
  const org = useOrg();
  if (!trigger) return started_by.name;
  return (
    <Link href={`/${org}/triggers/${trigger.name}`} prefetch={false} className="underline underline-offset-2">
      trigger {trigger.name}
    </Link>
  );
}

interface RunHeaderProps {
  run: Run;
  liveness: Liveness;
  check: Check;
  openEvidence: () => unknown;
}

export function RunHeader({ run, liveness, check, openEvidence }: RunHeaderProps): ReactNode {
  const [org, router, client, create] = [useOrg(), useRouter(), useClient(), useCreate()];
  const again = useChange(async () => router.push(`/${org}/runs/${(await create("rerun", { run_id: run.id })).id}`));
  const refusal = useRefusal("runs:create", run.team_id);
  const isDrill = run.repository.id === DRILL_STAND_IN.id;
  return (
    <>
      <div className="flex flex-wrap items-center gap-x-4 gap-y-2 sm:gap-y-1">
        <h1 className="flex-1 basis-32 line-clamp-2 text-base font-semibold tracking-tight wrap-anywhere sm:text-lg">
          <AgentText>{titleOf(run).slice(0, 400)}</AgentText>
        </h1>
        <div className="order-last flex w-full flex-wrap items-center gap-x-2 gap-y-1 text-xs text-muted">
          <span role="status" aria-label="Run status" className="flex gap-2">
            <StateBadge state={run.status} />
            {liveness !== "ended" && (
              <Badge tone={LIVENESS[liveness][1]}>
                <span className="size-1.5 rounded-full bg-current motion-safe:animate-pulse" />
                {LIVENESS[liveness][0]}
              </Badge>
            )}
          </span>
          <Mark check={check} open={openEvidence} />
          <span className="wrap-anywhere">
            {isDrill ? (
              run.agent.name
            ) : (
              <>
                {run.agent.name} on {run.repository.name} · <Starter run={run} />
              </>
            )}{" "}
            · <Ago at={run.created_at} /> · {formatUsd(run.usage.cost_nano_usd)}
          </span>
          {run.autonomous && <Badge>Autonomous</Badge>}
          {run.tier === "untrusted" && <Badge>Untrusted</Badge>}
          {run.tier === "trusted" && run.tainted && <Badge tone="wait">Tainted</Badge>}
          {run.legal_hold && <Badge tone="accent">Legal hold</Badge>}
          <RunIncidents run={run} />
          <SharedBadge of={run} />
          <Lineage run={run} />
        </div>
        <div className="flex flex-wrap gap-2">
          <EvidenceLinks run_id={run.id} check={check} />
          <ShareDialog
            of={run}
            name="this run"
            about="These teams can see the run and its approvals. They cannot act on it."
            refusal={refusal}
            share={(team_ids) => client.call("shareRun", { run_id: run.id, team_ids })}
          />
          {isFinished(run.status) ? (
            !run.erased &&
            !isDrill && (
              <>
                <Publish run={run} />
                <Continue run={run} />
                <Button refusal={refusal} inactive={again.isPending} onClick={() => again.mutate()}>
                  <RotateCw aria-hidden /> <span className="max-sm:sr-only">Run again</span>
                </Button>
              </>
            )
          ) : (
            <Cancel run={run} />
          )}
        </div>
      </div>
      <ErrorNotice error={again.error} />
      <Ending run={run} />
      {run.trigger && <RunReply run={run} name={run.trigger.name} />}
      {run.publication && <PublicationNotice runId={run.id} />}
    </>
  );
}

import type { Run } from "@remit/contracts";
import { formatUsd, isFinished } from "@remit/core";
import { CircleStop, RotateCw } from "lucide-react";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { AgentText } from "../../components/agent-text.tsx";
import { Badge, StateBadge, type Tone } from "../../components/badge.tsx";
import { Button } from "../../components/button.tsx";
import { FormDialog } from "../../components/form-dialog.tsx";
import { ErrorNotice, Notice } from "../../components/notice.tsx";
import { Ago } from "../../components/time.tsx";
import { useChange, useClient, useCreate, useOrg } from "../../lib/queries.ts";
import { useRefusal } from "../../lib/viewer.ts";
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

export function RunHeader({ run, liveness }: { run: Run; liveness: Liveness }): ReactNode {
  const [org, router, create] = [useOrg(), useRouter(), useCreate()];
  const again = useChange(async () => router.push(`/${org}/runs/${(await create("rerun", { run_id: run.id })).id}`));
  const refusal = useRefusal("runs:create", run.team_id);
  const failed = run.status === "failed" || run.status === "budget_exceeded";
  return (
    <>
      <div className="grid grid-cols-[minmax(0,1fr)_auto] items-center gap-x-4 gap-y-1">
        <h1 className="line-clamp-2 text-base font-semibold tracking-tight wrap-anywhere sm:text-lg">
          <AgentText>{run.task.slice(0, 400)}</AgentText>
        </h1>
        <div className="order-last col-span-2 flex flex-wrap items-center gap-x-2 gap-y-1 text-xs text-muted">
          <span role="status" aria-label="Run status" className="flex gap-2">
            <StateBadge state={run.status} />
            {liveness !== "ended" && (
              <Badge tone={LIVENESS[liveness][1]}>
                <span className="size-1.5 rounded-full bg-current motion-safe:animate-pulse" />
                {LIVENESS[liveness][0]}
              </Badge>
            )}
          </span>
          <span className="wrap-anywhere">
            {run.agent.name} on {run.repository.name} · {run.started_by.name} · <Ago at={run.created_at} /> ·{" "}
            {formatUsd(run.usage.cost_nano_usd)}
          </span>
        </div>
        {isFinished(run.status) ? (
          <Button refusal={refusal} inactive={again.isPending} onClick={() => again.mutate()}>
            <RotateCw aria-hidden /> Run again
          </Button>
        ) : (
          <Cancel run={run} />
        )}
      </div>
      <ErrorNotice error={again.error} />
      {failed && run.outcome && (
        <Notice tone="bad">
          <p className="font-semibold">{run.status === "failed" ? "The run failed" : "The run reached its budget"}</p>
          <p className="whitespace-pre-wrap">
            <AgentText>{run.outcome.message}</AgentText>
          </p>
        </Notice>
      )}
    </>
  );
}

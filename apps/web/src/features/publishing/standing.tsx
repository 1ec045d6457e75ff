import { isOpenPublication, type Publication, type PublicationStatus, type Run } from "@remit/contracts";
import type { ReactNode } from "react";
import { AgentText } from "../../components/agent-text.tsx";
import type { Tone } from "../../components/badge.tsx";
import { Button, ButtonLink } from "../../components/button.tsx";
import { FormDialog } from "../../components/form-dialog.tsx";
import { Notice } from "../../components/notice.tsx";
import { REFRESH_MS, useClient, useOrg, useRead } from "../../lib/queries.ts";
import { useRefusal } from "../../lib/viewer.ts";

const STANDINGS: Record<PublicationStatus, [string, Tone]> = {
  waiting: ["It will be put up for publishing once it has completed.", "plain"],
  awaiting_approval: ["Publishing waits for a person.", "wait"],
  publishing: ["Publishing…", "accent"],
  published: ["Published.", "good"],
  denied: ["Publishing was denied.", "bad"],
  withdrawn: ["It was not published.", "plain"],
  failed: ["Publishing failed.", "bad"],
};

/** A few words for a list of runs. */
export function shortStanding({ status, pull_request }: Publication): string {
  if (pull_request) return `pull request #${pull_request.number}`;
  if (status === "awaiting_approval") return "publishing waits for a person";
  return status === "published" ? status : isOpenPublication(status) ? "to be published" : "not published";
}

/** A run's stream ends when the run does, so its publication is followed by reading the run. */
export function useFollowedRun(run_id: string): Run | undefined {
  const isMoving = (run?: Run): boolean =>
    !!run?.finished_at && !!run.publication && isOpenPublication(run.publication.status);
  return useRead("getRun", { run_id }, { refetchInterval: ({ state }) => isMoving(state.data) && REFRESH_MS }).data;
}

function Withdraw({ run }: { run: Run }): ReactNode {
  const client = useClient();
  return (
    <FormDialog
      opener={
        <Button className="text-ink" refusal={useRefusal("runs:cancel", run.team_id)}>
          Withdraw
        </Button>
      }
      title="Withdraw the request to publish?"
      about="Nothing is pushed. The run keeps its diff, and can be published later."
      verb="Withdraw request"
      look="danger"
      submit={() => client.call("withdrawPublication", { run_id: run.id })}
    />
  );
}

export function Standing({ publication, children }: { publication: Publication; children?: ReactNode }): ReactNode {
  const { status, pushed, pull_request, problem } = publication;
  const [words, tone] = STANDINGS[status];
  return (
    <Notice tone={tone}>
      <div className="flex flex-wrap items-center justify-between gap-x-3 gap-y-2">
        <p className="min-w-0">
          <span className={status === "waiting" ? "" : "font-semibold"}>{words}</span>{" "}
          {pull_request && (
            <>
              <a href={pull_request.url} target="_blank" rel="noreferrer" className="underline underline-offset-2">
                Open pull request #{pull_request.number}
              </a>
              .{" "}
            </>
          )}
          {pushed && (
            <>
              The commit <code className="text-xs">{pushed.commit.slice(0, 10)}</code> was pushed to{" "}
              <code className="text-xs">{pushed.branch}</code>.{" "}
            </>
          )}
          {problem && <AgentText>{status === "publishing" ? `It will be tried again. ${problem}` : problem}</AgentText>}
        </p>
        {children}
      </div>
    </Notice>
  );
}

export function PublicationNotice({ runId }: { runId: string }): ReactNode {
  const [org, run] = [useOrg(), useFollowedRun(runId)];
  if (!run?.publication) return null;
  const { status, approval_id } = run.publication;
  return (
    <Standing publication={run.publication}>
      {(status === "waiting" || status === "awaiting_approval") && (
        <div className="flex gap-2 text-ink">
          <Withdraw run={run} />
          {approval_id && <ButtonLink href={`/${org}/approvals/${approval_id}`}>Review</ButtonLink>}
        </div>
      )}
    </Standing>
  );
}

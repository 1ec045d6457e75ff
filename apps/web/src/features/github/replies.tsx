import type { GitHubReply, Run, Trigger } from "@remit/contracts";
import { MessageSquare } from "lucide-react";
import type { ReactNode } from "react";
import { AgentText } from "../../components/agent-text.tsx";
import { Badge, type Tone } from "../../components/badge.tsx";
import { Button } from "../../components/button.tsx";
import { ErrorNotice, Notice } from "../../components/notice.tsx";
import { RunLink } from "../../components/org-link.tsx";
import { Row } from "../../components/panel.tsx";
import { Empty, Loaded } from "../../components/states.tsx";
import { Ago } from "../../components/time.tsx";
import { REFRESH_MS, SLOW_REFRESH_MS, useChange, useClient, usePaged, useRead } from "../../lib/queries.ts";
import { useRefusal } from "../../lib/viewer.ts";

const STATES: Record<GitHubReply["status"], [label: string, tone: Tone]> = {
  waiting: ["Waiting", "wait"],
  written: ["Written", "good"],
  failed: ["Not written", "bad"],
};

function PullLink({ reply }: { reply: GitHubReply }): ReactNode {
  return (
    <a href={reply.url} target="_blank" rel="noreferrer" className="underline underline-offset-2">
      {reply.pull_request}
    </a>
  );
}

function Problem({ name, teamId, reply }: { name: string; teamId: string; reply: GitHubReply }): ReactNode {
  const { run_id, status, problem } = reply;
  const [client, refusal] = [useClient(), useRefusal("triggers:write", teamId)];
  const retry = useChange(() => client.call("retryReply", { name, run_id }));
  return (
    <>
      <Notice tone="wait">
        <div className="flex flex-wrap items-center justify-between gap-x-3 gap-y-2">
          <p className="min-w-0 flex-1 basis-64">
            <span className="font-semibold">
              The reply to <PullLink reply={reply} /> {status === "failed" ? "was not written" : "will be tried again"}.
            </span>{" "}
            <AgentText>{problem ?? ""}</AgentText>
          </p>
          <Button className="text-ink" refusal={refusal} inactive={retry.isPending} onClick={() => retry.mutate()}>
            Try again
          </Button>
        </div>
      </Notice>
      <ErrorNotice error={retry.error} />
    </>
  );
}

function ReplyRow({ trigger, reply }: { trigger: Trigger; reply: GitHubReply }): ReactNode {
  const { run_id, status, problem, commit, created_at } = reply;
  const [label, tone] = STATES[status];
  return (
    <Row
      title={<PullLink reply={reply} />}
      badges={<Badge tone={tone}>{label}</Badge>}
      detail={
        <>
          <RunLink id={run_id} /> on <span className="font-mono">{commit.slice(0, 7)}</span> · <Ago at={created_at} />
        </>
      }
    >
      {problem && <Problem name={trigger.name} teamId={trigger.team_id} reply={reply} />}
    </Row>
  );
}

export function Replies({ trigger }: { trigger: Trigger }): ReactNode {
  const replies = usePaged("listReplies", { name: trigger.name });
  return (
    <Loaded query={replies}>
      {(items) =>
        items.length === 0 ? (
          <Empty icon={MessageSquare} title="No replies yet">
            Once it starts a run, it keeps one comment on the pull request and one check on the commit.
          </Empty>
        ) : (
          <>
            <ul className="divide-y">
              {items.map((reply) => (
                <ReplyRow key={reply.run_id} trigger={trigger} reply={reply} />
              ))}
            </ul>
            {replies.hasNextPage && (
              <Button className="m-4 self-start" onClick={() => replies.fetchNextPage()}>
                Show older
              </Button>
            )}
          </>
        )
      }
    </Loaded>
  );
}

/** On a trigger's page, while its newest reply has a problem. */
export function LatestProblem({ trigger: { name, team_id } }: { trigger: Trigger }): ReactNode {
  const reply = useRead("listReplies", { name, limit: 1 }, { refetchInterval: SLOW_REFRESH_MS }).data?.items[0];
  return reply?.problem && <Problem name={name} teamId={team_id} reply={reply} />;
}

/** On the page of a run that a trigger started. It is empty unless that was for a pull request. */
export function RunReply({ run, name }: { run: Run; name: string }): ReactNode {
  const pace = (reply?: GitHubReply): number | false =>
    !!reply && (reply.status === "waiting" ? REFRESH_MS : SLOW_REFRESH_MS);
  const reply = useRead(
    "listReplies",
    { name, run_id: run.id },
    { refetchInterval: ({ state }) => pace(state.data?.items[0]) },
  ).data?.items[0];
  if (!reply) return null;
  if (reply.problem) return <Problem name={name} teamId={run.team_id} reply={reply} />;
  return (
    <p className="wrap-anywhere text-muted">
      For the pull request <PullLink reply={reply} />.
    </p>
  );
}

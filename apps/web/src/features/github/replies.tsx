import type { GitHubReply } from "@remit/contracts";
import Link from "next/link";
import type { ReactNode } from "react";
import { AgentText } from "../../components/agent-text.tsx";
import { Badge, type Tone } from "../../components/badge.tsx";
import { Button } from "../../components/button.tsx";
import { ErrorNotice, Notice } from "../../components/notice.tsx";
import { Panel, Row, Rows } from "../../components/panel.tsx";
import { Loaded } from "../../components/states.tsx";
import { Ago } from "../../components/time.tsx";
import { REFRESH_MS, useChange, useClient, useOrg, useRead } from "../../lib/queries.ts";
import { useRefusal } from "../../lib/viewer.ts";

interface Of {
  trigger: { name: string; team_id: string };
}

const SHOWN = 5;
const STATES: Record<GitHubReply["status"], [label: string, tone: Tone]> = {
  waiting: ["Waiting", "wait"],
  written: ["Written", "good"],
  failed: ["Not written", "bad"],
};

function PullLink({ reply }: { reply: GitHubReply }): ReactNode {
  return (
    <a href={reply.url} target="_blank" rel="noreferrer" className="link">
      {reply.pull_request}
    </a>
  );
}

function ReplyRow({ trigger, reply }: Of & { reply: GitHubReply }): ReactNode {
  const { run_id, status, problem, commit, created_at } = reply;
  const [client, refusal] = [useClient(), useRefusal("triggers:write", trigger.team_id)];
  const retry = useChange(() => client.call("retryReply", { name: trigger.name, run_id }));
  const [label, tone] = STATES[status];
  return (
    <Row
      title={<PullLink reply={reply} />}
      badges={<Badge tone={tone}>{label}</Badge>}
      detail={
        <>
          <Link href={`/${useOrg()}/runs/${run_id}`} className="link">
            Run {run_id.slice(0, 8)}
          </Link>{" "}
          on <span className="font-mono">{commit.slice(0, 7)}</span> · <Ago at={created_at} />
        </>
      }
      actions={
        problem && (
          <Button refusal={refusal} inactive={retry.isPending} onClick={() => retry.mutate()}>
            Try again
          </Button>
        )
      }
    >
      {problem && (
        <Notice tone="wait">
          <AgentText>{problem}</AgentText>
        </Notice>
      )}
      <ErrorNotice error={retry.error} />
    </Row>
  );
}

/** Those with a problem come first, however old they are. */
export function RepliesPanel({ trigger }: Of): ReactNode {
  const [input, timing] = [{ name: trigger.name, limit: SHOWN }, { refetchInterval: REFRESH_MS }];
  const latest = useRead("listReplies", input, timing);
  const stuck = useRead("listReplies", { ...input, only: "problems" }, timing).data?.items ?? [];
  return (
    <Panel title="Replies" about="One comment for each pull request and one check for each commit, kept up to date.">
      <Loaded query={latest}>
        {({ items }) => (
          <Rows empty="None yet. Each run that this trigger starts gets one.">
            {[...stuck, ...items.filter(({ run_id }) => !stuck.some((one) => one.run_id === run_id))].map((reply) => (
              <ReplyRow key={reply.run_id} trigger={trigger} reply={reply} />
            ))}
          </Rows>
        )}
      </Loaded>
    </Panel>
  );
}

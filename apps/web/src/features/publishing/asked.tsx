import type { Approval, PublishInput } from "@remit/contracts";
import type { ReactNode } from "react";
import { AgentBlock, AgentText } from "../../components/agent-text.tsx";
import { Notice } from "../../components/notice.tsx";
import { Facts } from "../../components/page.tsx";
import { plural } from "../../lib/format.ts";
import { DiffTab } from "../run/artifact-tabs.tsx";
import { Standing, useFollowedRun } from "./standing.tsx";

function Name({ children }: { children: string }): ReactNode {
  return (
    <code className="text-xs">
      <AgentText>{children}</AgentText>
    </code>
  );
}

/** All that publishing sends: where it goes, its words, and the diff. */
export function AskedToPublish({ runId, input }: { runId: string; input: PublishInput }): ReactNode {
  const { url, connection, base, branch, commit, title, body, files, incomplete, pull_request } = input;
  const run = useFollowedRun(runId);
  return (
    <div className="space-y-3">
      <p>
        Remit pushes one commit, which changes {plural(files, "file")}, to a new branch
        {pull_request && ", and opens a pull request"}.
      </p>
      <Facts
        facts={{
          Title: <AgentText>{title}</AgentText>,
          Repository: <AgentText>{url}</AgentText>,
          Connection: connection,
          "New branch": <Name>{branch}</Name>,
          "Proposed for": (
            <>
              <Name>{base}</Name>, on top of <Name>{commit.slice(0, 10)}</Name>
            </>
          ),
        }}
      />
      {incomplete && (
        <Notice tone="wait">Some of what the agent changed is not in this diff. The run says what.</Notice>
      )}
      {run && (
        <div className="flex max-h-96 flex-col overflow-hidden rounded-md border">
          <DiffTab run={run} />
        </div>
      )}
      {body && (
        <details>
          <summary className="cursor-pointer text-muted">The pull request's description</summary>
          <div className="pt-2">
            <AgentBlock>{body}</AgentBlock>
          </div>
        </details>
      )}
    </div>
  );
}

/** What came of a publication that was approved. */
export function Sequel({ approval: { run_id, publication: asked } }: { approval: Approval }): ReactNode {
  const publication = useFollowedRun(run_id)?.publication;
  return publication && publication.id === asked?.id && <Standing publication={publication} />;
}

import type { Note } from "@remit/contracts";
import type { ReactNode } from "react";
import { AgentBlock, AgentText } from "../../components/agent-text.tsx";
import { Badge } from "../../components/badge.tsx";
import { Button } from "../../components/button.tsx";
import { Confirm } from "../../components/confirm.tsx";
import { ErrorNotice } from "../../components/notice.tsx";
import { RunLink } from "../../components/org-link.tsx";
import { Row } from "../../components/panel.tsx";
import { TeamBadge } from "../../components/team-badge.tsx";
import { Ago } from "../../components/time.tsx";
import { useChange, useClient } from "../../lib/queries.ts";
import { useRefusal } from "../../lib/viewer.ts";

export function NoteRow({ note }: { note: Note }): ReactNode {
  const { id: note_id, text, status, moved, repository, team_id, agent, run_id, written_at, accepted } = note;
  const [client, refusal] = [useClient(), useRefusal("notes:manage", team_id)];
  const accept = useChange(() => client.call("acceptNote", { note_id }));
  return (
    <Row
      title={repository}
      badges={
        <>
          <TeamBadge id={team_id} />
          {status === "waiting" && <Badge tone="wait">Waits for review</Badge>}
          {moved && <Badge>For an earlier address</Badge>}
        </>
      }
      detail={
        <>
          {agent} · <RunLink id={run_id} /> · <Ago at={written_at} />
          {status === "waiting" && " · An outsider could have steered this run."}
          {accepted && <AgentText>{` · accepted by ${accepted.by.name}`}</AgentText>}
        </>
      }
      actions={
        <>
          {status === "waiting" && (
            <Button refusal={refusal} inactive={accept.isPending} onClick={() => accept.mutate()}>
              Accept
            </Button>
          )}
          <Confirm
            label="Forget"
            refusal={refusal}
            title="Forget this note?"
            about="No run will find it again. The run that wrote it keeps its own record until that is erased."
            verb="Forget note"
            submit={() => client.call("forgetNote", { note_id })}
          />
        </>
      }
    >
      <AgentBlock>{text}</AgentBlock>
      <ErrorNotice error={accept.error} />
    </Row>
  );
}

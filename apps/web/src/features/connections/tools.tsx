import type { Connection, ConnectionTools, OfferedTool } from "@remit/contracts";
import type { ReactNode } from "react";
import { AgentBlock, AgentText } from "../../components/agent-text.tsx";
import { Badge } from "../../components/badge.tsx";
import { Button } from "../../components/button.tsx";
import { More } from "../../components/fields.tsx";
import { ErrorNotice } from "../../components/notice.tsx";
import { Panel, Row, Rows } from "../../components/panel.tsx";
import { Loaded } from "../../components/states.tsx";
import { PatchFigure } from "../../components/text-diff.tsx";
import { Ago } from "../../components/time.tsx";
import { revealText } from "../../lib/escapes.ts";
import { useChange, useClient, useRead } from "../../lib/queries.ts";
import { useChangeRefusal } from "./refusal.ts";

const CHANGES = { added: "Added", removed: "Removed", changed: "Changed" };

function Review({
  connection,
  pending,
}: {
  connection: Connection;
  pending: NonNullable<ConnectionTools["pending"]>;
}): ReactNode {
  const [client, refusal] = [useClient(), useChangeRefusal(connection)];
  const accept = useChange(() =>
    client.call("acceptConnectionTools", { name: connection.name, digest: pending.digest }),
  );
  return (
    <Panel
      title="The server's tools have changed"
      about={
        <>
          Seen <Ago at={pending.taken_at} />. A model follows what a description says, so read it as you would an
          instruction. Only runs that start after you accept are given it.
        </>
      }
      actions={
        <Button look="primary" refusal={refusal} inactive={accept.isPending} onClick={() => accept.mutate()}>
          Accept changes
        </Button>
      }
    >
      <ErrorNotice error={accept.error} />
      {pending.changes.map(({ name, change, diff }) => (
        <PatchFigure key={name} label={`${CHANGES[change]}: ${revealText(name)}`} patch={diff} />
      ))}
    </Panel>
  );
}

function Tool({ of: { offered_as, description, input_schema, problem } }: { of: OfferedTool }): ReactNode {
  return (
    <Row
      title={<span className="font-mono text-xs">{offered_as}</span>}
      badges={problem && <Badge tone="wait">Not offered</Badge>}
      detail={problem && <AgentText>{`No run is given it, because ${problem}.`}</AgentText>}
    >
      <p className="wrap-anywhere whitespace-pre-wrap">
        <AgentText>{description}</AgentText>
      </p>
      <More title="Schema">
        <AgentBlock>{JSON.stringify(input_schema, null, 2)}</AgentBlock>
      </More>
    </Row>
  );
}

export function ToolsPanels({ connection }: { connection: Connection }): ReactNode {
  const first = connection.status === "needs_authorisation" ? "Authorise the connection" : "Test the connection";
  return (
    <Loaded query={useRead("getConnectionTools", { name: connection.name })}>
      {({ tools, taken_at, pending }) => (
        <>
          {pending && <Review connection={connection} pending={pending} />}
          <Panel title="Tools" about="What a new run is given, under the names that a policy's tool rules match.">
            <Rows empty={taken_at ? "The server has no tools." : `None is listed yet. ${first} to list them.`}>
              {tools.map((tool) => (
                <Tool key={tool.name} of={tool} />
              ))}
            </Rows>
          </Panel>
        </>
      )}
    </Loaded>
  );
}

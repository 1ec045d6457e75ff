import type { Stop } from "@remit/contracts";
import type { ReactNode } from "react";
import { Button } from "../../components/button.tsx";
import { Confirm } from "../../components/confirm.tsx";
import { ReasonInput } from "../../components/fields.tsx";
import { FormDialog } from "../../components/form-dialog.tsx";
import { useClient } from "../../lib/queries.ts";
import { useRefusal } from "../../lib/viewer.ts";
import { useStops } from "./use-stops.ts";

type OfAgent = { agent: NonNullable<Stop["agent"]> };

const STOPPING =
  "Runs end before their next call, and keep their work. Approvals are withdrawn, and nothing new starts";
const RESUMING = "New runs can start again. Those that were stopped stay ended, and can be continued.";
const SHOWN = "Optional. It is shown beside the stop, and kept in the audit trail.";

function StopAgent({ agent: { name, team_id } }: OfAgent): ReactNode {
  const client = useClient();
  return (
    <Confirm
      label="Stop"
      subject={name}
      refusal={useRefusal("runs:cancel", team_id)}
      title={`Stop ${name}?`}
      about={`${STOPPING} until an admin resumes it.`}
      verb="Stop agent"
      submit={(values) => client.call("stopAgent", { name, reason: values.optional("reason") })}
    >
      <ReasonInput hint={SHOWN} />
    </Confirm>
  );
}

export function ResumeAgent({ agent: { name, team_id } }: OfAgent): ReactNode {
  const [client, refusal] = [useClient(), useRefusal("incidents:manage", team_id)];
  return (
    <FormDialog
      opener={
        <Button aria-label={`Resume ${name}`} refusal={refusal}>
          Resume
        </Button>
      }
      title={`Resume ${name}?`}
      about={`It lifts every stop on the agent, an incident's too. ${RESUMING}`}
      verb="Resume agent"
      submit={(values) => client.call("resumeAgent", { name }, { reason: values.optional("reason") })}
    >
      <ReasonInput />
    </FormDialog>
  );
}

export function AgentSwitch({ agent }: OfAgent): ReactNode {
  const stopped = useStops().data?.items.some((stop) => stop.agent?.name === agent.name);
  return stopped ? <ResumeAgent agent={agent} /> : <StopAgent agent={agent} />;
}

export function OrganisationSwitch({ on }: { on: boolean }): ReactNode {
  const [client, refusal] = [useClient(), useRefusal("org:manage")];
  return on ? (
    <FormDialog
      opener={<Button refusal={refusal}>Resume the organisation</Button>}
      title="Resume the organisation?"
      about={`${RESUMING} An agent with a stop of its own stays stopped.`}
      verb="Resume"
      submit={(values) => client.call("resumeOrganisation", {}, { reason: values.optional("reason") })}
    >
      <ReasonInput />
    </FormDialog>
  ) : (
    <Confirm
      label="Stop every agent"
      refusal={refusal}
      title="Stop every agent?"
      about={`${STOPPING} until an admin resumes the organisation.`}
      verb="Stop everything"
      submit={(values) => client.call("stopOrganisation", { reason: values.optional("reason") })}
    >
      <ReasonInput hint={SHOWN} />
    </Confirm>
  );
}

import { type Hold, shortId } from "@remit/contracts";
import type { ReactNode } from "react";
import { AgentText } from "../../components/agent-text.tsx";
import { Button } from "../../components/button.tsx";
import { Confirm } from "../../components/confirm.tsx";
import { Input, ReasonInput, Select } from "../../components/fields.tsx";
import { FormDialog } from "../../components/form-dialog.tsx";
import { OrgLink } from "../../components/org-link.tsx";
import { Panel, Row, Rows } from "../../components/panel.tsx";
import { Loaded } from "../../components/states.tsx";
import { formatDay } from "../../lib/format.ts";
import { useAll, useClient, useCreate } from "../../lib/queries.ts";
import { useRecordedRepositories } from "../../lib/repositories.ts";
import { useRefusal } from "../../lib/viewer.ts";

function SubjectSelect(): ReactNode {
  return (
    <Select label="On" name="repository" hint="Later runs are held too. To hold one run, open its Evidence tab.">
      <option value="">The whole organisation</option>
      {useRecordedRepositories().map(({ name }) => (
        <option key={name} value={name}>
          The repository {name}
        </option>
      ))}
    </Select>
  );
}

/** On the run if one is given, and else on what its user picks. */
export function PlaceHold({ run_id }: { run_id?: string }): ReactNode {
  const create = useCreate();
  return (
    <FormDialog
      opener={<Button refusal={useRefusal("holds:manage")}>Place a hold</Button>}
      title="Place a legal hold"
      about="Until it is lifted, nobody can erase what it covers, and none of that expires."
      verb="Place hold"
      submit={(values) =>
        create("placeHold", { run_id, repository: values.optional("repository"), reason: values.text("reason") })
      }
    >
      {!run_id && <SubjectSelect />}
      <Input label="Reason" name="reason" maxLength={500} hint="It is kept in the audit trail for good." required />
    </FormDialog>
  );
}

function HoldRow({ hold: { id, run_id, repository, reason, placed_by, created_at } }: { hold: Hold }): ReactNode {
  const client = useClient();
  const broad = repository ? `The repository ${repository.name}` : "The whole organisation";
  const subject = run_id ? `The run ${shortId(run_id)}` : broad;
  return (
    <Row
      title={run_id ? <OrgLink to={`runs/${run_id}`}>{subject}</OrgLink> : subject}
      detail={<AgentText>{`${reason} · ${placed_by.name} · ${formatDay(created_at)}`}</AgentText>}
      actions={
        <Confirm
          label="Lift"
          subject={`the hold: ${subject}`}
          refusal={useRefusal("holds:manage")}
          title="Lift this hold?"
          about="What it covers can then be erased. Runs that are past the retention period go within ten minutes."
          verb="Lift hold"
          submit={(values) => client.call("liftHold", { hold_id: id }, { reason: values.optional("reason") })}
        >
          <ReasonInput />
        </Confirm>
      }
    />
  );
}

export function Holds(): ReactNode {
  return (
    <Panel
      title="Legal holds"
      about="A hold blocks erasing, purging and expiry, and keeps the organisation from being deleted."
      actions={<PlaceHold />}
    >
      <Loaded query={useAll("listHolds", {})}>
        {(holds) => (
          <Rows empty="No hold is in force.">
            {holds.map((hold) => (
              <HoldRow key={hold.id} hold={hold} />
            ))}
          </Rows>
        )}
      </Loaded>
    </Panel>
  );
}

import { type Incident, Resolution } from "@remit/contracts";
import type { ReactNode } from "react";
import { Button } from "../../components/button.tsx";
import { Checkbox } from "../../components/checkbox.tsx";
import { Select, TextArea } from "../../components/fields.tsx";
import { FormDialog } from "../../components/form-dialog.tsx";
import { useClient } from "../../lib/queries.ts";
import { useRefusal } from "../../lib/viewer.ts";

export function Resolve({ incident: { id, team_id, agent, pausing } }: { incident: Incident }): ReactNode {
  const [client, refusal] = [useClient(), useRefusal("incidents:manage", team_id ?? undefined)];
  return (
    <FormDialog
      opener={
        <Button look="primary" refusal={refusal}>
          Resolve
        </Button>
      }
      title="Resolve this incident"
      about="If it happens again, a new one opens."
      verb="Resolve incident"
      submit={(values) =>
        client.call("resolveIncident", {
          incident_id: id,
          resolution: Resolution.parse(values.text("resolution")),
          note: values.optional("note"),
          resume: values.checked("resume"),
        })
      }
    >
      <Select label="It was" name="resolution">
        <option value="confirmed">A real problem</option>
        <option value="false_alarm">A false alarm</option>
      </Select>
      <TextArea label="Note" name="note" maxLength={2000} hint="Optional. What caused it, and what you changed." />
      {pausing && (
        <Checkbox label={`Resume ${agent}`} name="resume" hint="It lifts this incident's pause, and no other stop." />
      )}
    </FormDialog>
  );
}

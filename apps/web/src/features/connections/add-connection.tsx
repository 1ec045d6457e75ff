import { ConnectionType, isModelProvider } from "@remit/contracts";
import { Plus } from "lucide-react";
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { Button } from "../../components/button.tsx";
import { Checkbox } from "../../components/checkbox.tsx";
import { NameInput, Select, TeamSelect } from "../../components/fields.tsx";
import { FormDialog } from "../../components/form-dialog.tsx";
import { ProductionSwitch } from "../../components/production.tsx";
import type { FormValues } from "../../lib/form-values.ts";
import { useClient, useOrg } from "../../lib/queries.ts";
import { useRefusal } from "../../lib/viewer.ts";
import { marksIn, TrustFields } from "./trust-fields.tsx";
import { TypeFields } from "./type-fields.tsx";
import { placeIn, secretIn, TYPE_NAMES } from "./types.ts";

const OWN = "Only your runs can use it, and it is revoked when you leave.";

export function AddConnection(): ReactNode {
  const [client, org, router] = [useClient(), useOrg(), useRouter()];
  const [forTeam, forSelf] = [useRefusal("connections:write"), useRefusal("runs:create")];
  const [type, setType] = useState<ConnectionType>("anthropic");
  const [wantsOwn, setWantsOwn] = useState(false);
  const personal = wantsOwn || forTeam !== null;

  async function save(values: FormValues): Promise<void> {
    const name = values.text("name");
    await client.call(personal ? "savePersonalConnection" : "saveConnection", {
      name,
      type,
      team: values.optional("team"),
      ...placeIn(values),
      ...secretIn(values),
      production: values.checked("production"),
      ...marksIn(values),
      create_only: true,
    });
    // What comes next, such as authorising, is there.
    if (!isModelProvider(type)) router.push(`/${org}/connections/${name}`);
  }

  return (
    <FormDialog
      opener={
        <Button look="primary" refusal={forSelf && forTeam}>
          <Plus aria-hidden /> New connection
        </Button>
      }
      title="New connection"
      about="A credential that Remit uses for a run, and never gives to it."
      verb="Add connection"
      submit={save}
    >
      <Select label="Type" value={type} onChange={({ target }) => setType(ConnectionType.parse(target.value))}>
        {Object.entries(TYPE_NAMES).map(([value, name]) => (
          <option key={value} value={value}>
            {name}
          </option>
        ))}
      </Select>
      <NameInput placeholder={`e.g. ${type === "mcp" ? "tickets" : type}`} />
      <TeamSelect permission={personal ? "runs:create" : "connections:write"} />
      <TypeFields key={type} type={type} />
      <Checkbox
        label={<span className="font-medium">Personal</span>}
        checked={personal}
        disabled={Boolean(forTeam ?? forSelf)}
        onChange={({ target }) => setWantsOwn(target.checked)}
        hint={forTeam ? `${OWN} A team's connection is an admin's to add.` : OWN}
      />
      <ProductionSwitch />
      <TrustFields type={type} />
    </FormDialog>
  );
}

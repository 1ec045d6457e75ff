import type { Repository } from "@remit/contracts";
import { Pencil, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "../../components/button.tsx";
import { Input, NameInput, Select, TeamSelect } from "../../components/fields.tsx";
import { FormDialog } from "../../components/form-dialog.tsx";
import { ManagedWarning } from "../../components/origin.tsx";
import type { FormValues } from "../../lib/form-values.ts";
import { useAll, useClient } from "../../lib/queries.ts";
import { usableBy } from "../../lib/teams.ts";
import { useRefusal } from "../../lib/viewer.ts";

function SourceFields({ of }: { of?: Repository }): ReactNode {
  const offered = (useAll("listConnections", {}).data ?? []).filter(
    (one) => (one.type === "git" || one.type === "github") && !one.person && (!of || usableBy(one, of.team_id)),
  );
  // The one that it names stays on offer while the list loads, and to a viewer who cannot read it.
  const names = new Set([...(of?.connection ? [of.connection] : []), ...offered.map(({ name }) => name)]);
  return (
    <>
      <Input
        label="Git address"
        name="url"
        type="url"
        defaultValue={of?.url ?? ""}
        placeholder="https://git.example.com/team/project.git"
        required
      />
      <Select
        label="Connection"
        name="connection"
        defaultValue={of?.connection ?? ""}
        hint="It fetches the repository and publishes to it. Without one that covers the address, the repository must be public."
      >
        <option value="">Whichever of the team's covers it</option>
        {[...names].map((name) => (
          <option key={name}>{name}</option>
        ))}
      </Select>
    </>
  );
}

const sourceOf = (values: FormValues): { url: string; connection: string | undefined } => ({
  url: values.text("url"),
  connection: values.optional("connection"),
});

export function AddRepository(): ReactNode {
  const client = useClient();
  return (
    <FormDialog
      opener={
        <Button look="primary" refusal={useRefusal("repositories:write")}>
          <Plus aria-hidden /> Add a repository
        </Button>
      }
      title="Add a repository"
      about="Runs can then name it."
      verb="Add repository"
      submit={(values) =>
        client.call("saveRepository", {
          name: values.text("name"),
          team: values.optional("team"),
          create_only: true,
          ...sourceOf(values),
        })
      }
    >
      <NameInput placeholder="shop" />
      <TeamSelect permission="repositories:write" />
      <SourceFields />
    </FormDialog>
  );
}

export function ChangeRepository({ repository }: { repository: Repository }): ReactNode {
  const { name, team_id, managed_by } = repository;
  const client = useClient();
  return (
    <FormDialog
      opener={
        <Button aria-label={`Change ${name}`} refusal={useRefusal("repositories:write", team_id)}>
          <Pencil aria-hidden /> Change
        </Button>
      }
      title={`Change ${name}`}
      about="Runs that have already started keep the address and the connection that they had."
      verb="Save repository"
      submit={(values) => client.call("saveRepository", { name, ...sourceOf(values) })}
    >
      <ManagedWarning kind="repository" by={managed_by} />
      <SourceFields of={repository} />
    </FormDialog>
  );
}

"use client";

import type { Team } from "@remit/contracts";
import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "../../components/button.tsx";
import { Confirm } from "../../components/confirm.tsx";
import { Input } from "../../components/fields.tsx";
import { FormDialog } from "../../components/form-dialog.tsx";
import { NameAndSlug } from "../../components/name-and-slug.tsx";
import { OrgLink } from "../../components/org-link.tsx";
import { Page } from "../../components/page.tsx";
import { Row } from "../../components/panel.tsx";
import { Loaded } from "../../components/states.tsx";
import { plural } from "../../lib/format.ts";
import { useClient, useCreate, useRead } from "../../lib/queries.ts";
import { useRefusal } from "../../lib/viewer.ts";

function TeamRow({
  team: { id, slug, name, members },
  only,
}: {
  team: Team & { members: number };
  only: boolean;
}): ReactNode {
  const [client, refusal] = [useClient(), useRefusal("org:manage")];
  const inUse = members > 0 ? "People have roles on it. Take those away first." : null;
  return (
    <Row
      title={name}
      detail={
        <>
          <code>team:{slug}</code> · <OrgLink to={`settings/members?team=${id}`}>{plural(members, "member")}</OrgLink>
        </>
      }
      actions={
        <>
          <FormDialog
            opener={
              <Button aria-label={`Rename ${name}`} refusal={refusal}>
                Rename
              </Button>
            }
            title={`Rename ${name}`}
            about="Its slug, which policies use, stays."
            verb="Save name"
            submit={(values) => client.call("renameTeam", { team_id: id, name: values.text("name") })}
          >
            <Input label="Name" name="name" defaultValue={name} maxLength={100} required />
          </FormDialog>
          <Confirm
            label="Delete"
            subject={name}
            refusal={refusal ?? (only ? "An organisation keeps at least one team." : inUse)}
            title={`Delete ${name}?`}
            about="Only a team that owns no agents, connections, repositories or runs can be deleted."
            verb="Delete team"
            submit={() => client.call("deleteTeam", { team_id: id })}
          />
        </>
      }
    />
  );
}

export function TeamsPage(): ReactNode {
  const create = useCreate();
  const add = (
    <FormDialog
      opener={
        <Button look="primary" refusal={useRefusal("org:manage")}>
          <Plus aria-hidden /> New team
        </Button>
      }
      title="New team"
      about="People join it when they are given a role on it."
      verb="Create team"
      submit={(values) => create("createTeam", { name: values.text("name"), slug: values.text("slug") })}
    >
      <NameAndSlug example="Platform" hint="Policies and files name the team by it." />
    </FormDialog>
  );
  return (
    <Page title="Teams" about="What a team owns is invisible to other teams, unless it is shared." actions={add}>
      <div className="card">
        <Loaded query={useRead("listTeams", {})}>
          {({ items }) => (
            <ul className="divide-y">
              {items.map((team) => (
                <TeamRow key={team.id} team={team} only={items.length === 1} />
              ))}
            </ul>
          )}
        </Loaded>
      </div>
      <p className="text-xs text-muted">
        A role on the whole organisation reaches every team, and is not counted here.
      </p>
    </Page>
  );
}

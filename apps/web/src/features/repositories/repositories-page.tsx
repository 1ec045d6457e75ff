"use client";

import type { Repository } from "@remit/contracts";
import { FolderGit2 } from "lucide-react";
import type { ReactNode } from "react";
import { AgentText } from "../../components/agent-text.tsx";
import { Badge } from "../../components/badge.tsx";
import { ButtonLink } from "../../components/button.tsx";
import { CardRows } from "../../components/card-rows.tsx";
import { ManagedBadge } from "../../components/origin.tsx";
import { Page } from "../../components/page.tsx";
import { Row } from "../../components/panel.tsx";
import { SharedBadge, ShareDialog } from "../../components/share-dialog.tsx";
import { Empty } from "../../components/states.tsx";
import { TeamBadge } from "../../components/team-badge.tsx";
import { useAll, useClient, useOrg } from "../../lib/queries.ts";
import { useRefusal } from "../../lib/viewer.ts";
import { ArchivedRepositories } from "../forgetting/archived.tsx";
import { usePurge } from "../forgetting/purge.tsx";
import { TextTrust } from "../trust/text-trust.tsx";
import { AddRepository, ChangeRepository } from "./repository-dialog.tsx";

function RepositoryRow({ repository }: { repository: Repository }): ReactNode {
  const { name, url, connection, team_id, managed_by } = repository;
  const client = useClient();
  const purge = usePurge(name);
  return (
    <Row
      title={name}
      badges={
        <>
          <TeamBadge id={team_id} /> <SharedBadge of={repository} /> <ManagedBadge by={managed_by} />{" "}
          {repository.trusts_text && <Badge>Instructions trusted</Badge>}
        </>
      }
      detail={
        <>
          <AgentText>{url ?? "Uploaded from people's machines"}</AgentText>
          {connection && ` · by the connection ${connection}`}
        </>
      }
      actions={
        <>
          {url && <ChangeRepository repository={repository} />}
          {url && <TextTrust repository={repository} />}
          <ButtonLink href={`/${useOrg()}/security/notes?repository=${name}`}>Notes</ButtonLink>
          <ShareDialog
            of={repository}
            name={name}
            about="These teams' agents can run on the repository. Their runs stay their own."
            refusal={useRefusal("repositories:write", team_id)}
            share={(team_ids) => client.call("shareRepository", { name, team_ids })}
          />
          {purge.button}
        </>
      }
    >
      {purge.outcome}
    </Row>
  );
}

const EMPTY = (
  <Empty icon={FolderGit2} title="No repositories yet">
    Add one, or start a run on a git address or a folder.
  </Empty>
);

export function RepositoriesPage(): ReactNode {
  return (
    <Page title="Repositories" about="What agents can run on." actions={<AddRepository />}>
      <CardRows query={useAll("listRepositories", {})} empty={EMPTY}>
        {(repository) => <RepositoryRow key={repository.id} repository={repository} />}
      </CardRows>
      <ArchivedRepositories />
    </Page>
  );
}

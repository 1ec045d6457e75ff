"use client";

import type { Connection } from "@remit/contracts";
import { Plug } from "lucide-react";
import type { ReactNode } from "react";
import { CardRows } from "../../components/card-rows.tsx";
import { ErrorNotice } from "../../components/notice.tsx";
import { OrgLink } from "../../components/org-link.tsx";
import { Page } from "../../components/page.tsx";
import { Row } from "../../components/panel.tsx";
import { Empty } from "../../components/states.tsx";
import { plural } from "../../lib/format.ts";
import { useAll } from "../../lib/queries.ts";
import { NewGitHubApp } from "../github/new-app.tsx";
import { AddConnection } from "./add-connection.tsx";
import { ConnectionBadges } from "./badges.tsx";
import { TestResult, useTest } from "./test-result.tsx";

function ConnectionRow({ connection }: { connection: Connection }): ReactNode {
  const { name, base_url, person, tools, last_test } = connection;
  const { button, result, error } = useTest(connection);
  const notes = [person?.name, tools && plural(tools.count, "tool"), last_test?.ok === false && "Its last test failed"];
  return (
    <Row
      title={<OrgLink to={`connections/${name}`}>{name}</OrgLink>}
      badges={<ConnectionBadges of={connection} />}
      detail={
        <>
          <span className="font-mono">{base_url}</span>
          {notes.map((note) => note && ` · ${note}`)}
        </>
      }
      actions={button}
    >
      <ErrorNotice error={error} />
      <TestResult of={result} />
    </Row>
  );
}

const EMPTY = (
  <Empty icon={Plug} title="No connections yet">
    Add a connection with your model key, then create an agent that uses it.
  </Empty>
);

export function ConnectionsPage(): ReactNode {
  const about = "Credentials for models, repositories, tools and packages. An agent never sees them.";
  const actions = (
    <div className="flex justify-end gap-2">
      <NewGitHubApp />
      <AddConnection />
    </div>
  );
  return (
    <Page title="Connections" about={about} actions={actions}>
      <CardRows query={useAll("listConnections", {})} empty={EMPTY}>
        {(connection) => <ConnectionRow key={connection.id} connection={connection} />}
      </CardRows>
    </Page>
  );
}

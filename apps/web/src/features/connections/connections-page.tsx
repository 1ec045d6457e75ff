"use client";

import type { Connection } from "@remit/contracts";
import { Plug } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { ErrorNotice } from "../../components/notice.tsx";
import { Page } from "../../components/page.tsx";
import { Row } from "../../components/panel.tsx";
import { Empty, Loaded } from "../../components/states.tsx";
import { plural } from "../../lib/format.ts";
import { useAll, useOrg } from "../../lib/queries.ts";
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
      title={
        <Link href={`/${useOrg()}/connections/${name}`} className="link">
          {name}
        </Link>
      }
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
      <div className="card">
        <Loaded query={useAll("listConnections", {})}>
          {(connections) =>
            connections.length === 0 ? (
              <Empty icon={Plug} title="No connections yet">
                Add a connection with your model key, then create an agent that uses it.
              </Empty>
            ) : (
              <ul className="divide-y">
                {connections.map((connection) => (
                  <ConnectionRow key={connection.id} connection={connection} />
                ))}
              </ul>
            )
          }
        </Loaded>
      </div>
    </Page>
  );
}

"use client";

import { type Connection, STALE_AFTER_DAYS } from "@remit/contracts";
import { useParams } from "next/navigation";
import type { ReactNode } from "react";
import { ErrorNotice, Notice } from "../../components/notice.tsx";
import { Facts, Page } from "../../components/page.tsx";
import { Panel } from "../../components/panel.tsx";
import { Loaded } from "../../components/states.tsx";
import { Ago } from "../../components/time.tsx";
import { useRead } from "../../lib/queries.ts";
import { AppPanel } from "../github/app-panel.tsx";
import { ConnectionBadges } from "./badges.tsx";
import { ChangeConnection } from "./change-connection.tsx";
import { AuthorisePanel, RevokeOrReinstate } from "./standing.tsx";
import { TestResult, useTest } from "./test-result.tsx";
import { ToolsPanels } from "./tools.tsx";
import { takesSecret } from "./types.ts";

const WAYS = { key: "Key", oauth: "OAuth", none: "Nothing" };

function Details({ connection }: { connection: Connection }): ReactNode {
  const { base_url, settings, person, header_names, models, secret_set_at, stale, status } = connection;
  return (
    <div className="card space-y-4 p-4">
      {status === "revoked" && <Notice tone="wait">It has been revoked, so no run can use it.</Notice>}
      {stale && (
        <Notice tone="wait">
          Its credential is over {STALE_AFTER_DAYS} days old.{" "}
          {takesSecret(connection) ? "Make a new one at the provider, and replace it here." : "Authorise it again."}
        </Notice>
      )}
      <Facts
        facts={{
          Address: <span className="font-mono text-xs">{base_url}</span>,
          "Belongs to": person?.name,
          "Signs in by": settings.auth && WAYS[settings.auth],
          "Key set": takesSecret(connection) && <Ago at={secret_set_at} />,
          "User name": settings.username,
          "App ID": settings.app_id,
          Installation: settings.installation_id,
          Repositories: settings.git_url,
          "Client ID": settings.client_id,
          Packages: settings.ecosystem,
          Scopes: settings.scopes?.join(" "),
          "Read-only": connection.read_only_tools.join(" "),
          Headers: header_names.join(", "),
          Models: Object.keys(models).join(", "),
        }}
      />
      <div className="flex flex-wrap gap-2">
        <ChangeConnection connection={connection} />
        <RevokeOrReinstate connection={connection} />
      </div>
    </div>
  );
}

function TestPanel({ connection }: { connection: Connection }): ReactNode {
  const { button, error } = useTest(connection);
  const last = connection.last_test;
  const about = last ? (
    <>
      {last.ok ? "Tested" : "Failed"} <Ago at={last.at} />.
    </>
  ) : (
    "It has not been tested as it stands. A test only reads."
  );
  return (
    <Panel title="Test" about={about} actions={button}>
      <ErrorNotice error={error} />
      <TestResult of={last} />
    </Panel>
  );
}

export function ConnectionPage(): ReactNode {
  const { name } = useParams<{ name: string }>();
  const query = useRead("getConnection", { name });
  return (
    <Page narrow title={name} about={<>Connection {query.data && <ConnectionBadges of={query.data} />}</>}>
      <Loaded query={query}>
        {(connection) => (
          <>
            <Details connection={connection} />
            {connection.settings.auth === "oauth" && <AuthorisePanel connection={connection} />}
            {connection.settings.app_id !== undefined && !connection.person && <AppPanel connection={connection} />}
            <TestPanel connection={connection} />
            {connection.type === "mcp" && <ToolsPanels connection={connection} />}
          </>
        )}
      </Loaded>
    </Page>
  );
}

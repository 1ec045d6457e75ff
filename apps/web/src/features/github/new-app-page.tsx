"use client";

import { GITHUB_HOST, NewGitHubApp } from "@remit/contracts";
import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { Button, ButtonLink } from "../../components/button.tsx";
import { ErrorNotice, Notice } from "../../components/notice.tsx";
import { Facts, Page } from "../../components/page.tsx";
import { useChange, useClient, useOrg } from "../../lib/queries.ts";
import { useRefusal } from "../../lib/viewer.ts";

function post(action: string, manifest: string): void {
  const form = Object.assign(document.createElement("form"), { method: "post", action, hidden: true });
  form.append(Object.assign(document.createElement("input"), { name: "manifest", value: manifest }));
  document.body.append(form);
  form.submit();
}

function Summary({ wanted }: { wanted: NewGitHubApp }): ReactNode {
  const client = useClient();
  const { host } = new URL(wanted.host ?? GITHUB_HOST);
  const isLocal = /^(localhost|127\.[\d.]+|\[::1\])$/.test(location.hostname);
  const begin = useChange(async () => {
    const { url, manifest } = await client.call("beginGitHubApp", wanted);
    post(url, manifest);
  });
  return (
    <div className="card space-y-4 p-4">
      <Facts
        facts={{
          Connection: wanted.name,
          Team: wanted.team,
          At: <span className="font-mono text-xs">{host}</span>,
          "Owned by": wanted.account ?? "Your personal account",
          Reads: "Code, pull requests and issues",
          Writes: wanted.read_only ? "Comments and checks" : "Comments, checks, branches and pull requests",
          Hears: "Pull requests, their labels and their comments",
        }}
      />
      <p className="text-muted">
        Be signed in to {host} first. There you name the App, and then choose the repositories that it reaches. Its key
        comes straight to Remit, and is sealed.
      </p>
      {isLocal && (
        <Notice tone="wait">
          GitHub cannot send events to {location.hostname}. Give Remit an address that it can reach, in{" "}
          <code>REMIT_PUBLIC_URL</code>.
        </Notice>
      )}
      <ErrorNotice error={begin.error} />
      <div className="flex flex-wrap gap-2">
        <Button
          look="primary"
          refusal={useRefusal("connections:write")}
          inactive={begin.isPending}
          onClick={() => begin.mutate()}
        >
          Continue to GitHub
        </Button>
        <ButtonLink href={`/${useOrg()}/connections`}>Go back</ButtonLink>
      </div>
    </div>
  );
}

/** A link can lead here, so nothing begins until its reader has seen where they will be sent. */
export function NewAppPage(): ReactNode {
  const [query, org] = [useSearchParams(), useOrg()];
  // The first of each, as the page's content policy takes it.
  const given = Object.fromEntries([...query].toReversed());
  const { data, error } = NewGitHubApp.safeParse({ ...given, read_only: query.get("read_only") === "true" });
  const [issue] = error?.issues ?? [];
  const fault = given.name ? `${issue?.path.join("") || "It"}: ${issue?.message}` : "It names no connection";
  return (
    <Page narrow title="New GitHub App" about="Check what it will be able to do.">
      {data && <Summary wanted={data} />}
      {issue && (
        <>
          <ErrorNotice error={new Error(`This link cannot be used. ${fault}.`)} />
          <div>
            <ButtonLink href={`/${org}/connections`}>Back to the connections</ButtonLink>
          </div>
        </>
      )}
    </Page>
  );
}

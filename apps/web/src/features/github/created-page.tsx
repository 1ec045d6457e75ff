"use client";

import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { ButtonLink } from "../../components/button.tsx";
import { ErrorNotice, Notice } from "../../components/notice.tsx";
import { Page } from "../../components/page.tsx";
import { useClient, useOnReturn, useOrg } from "../../lib/queries.ts";

/** Where GitHub sends a person back to, once it has registered their App. */
export function CreatedPage(): ReactNode {
  const [client, router, home] = [useClient(), useRouter(), `/${useOrg()}/connections`];
  const error = useOnReturn(async ({ state = "", code = "" }) => {
    if (!code) throw new Error("GitHub registered no App. Begin again from the connections.");
    const { name } = await client.call("finishGitHubApp", { state, code });
    router.replace(`${home}/${name}`);
  });
  return (
    <Page narrow title="New GitHub App">
      {error ? <ErrorNotice error={error} /> : <Notice>Fetching its key from GitHub…</Notice>}
      {error && (
        <div>
          <ButtonLink href={home}>Back to the connections</ButtonLink>
        </div>
      )}
    </Page>
  );
}

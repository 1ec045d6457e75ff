"use client";

import { useParams, useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { ButtonLink } from "../../components/button.tsx";
import { ErrorNotice, Notice } from "../../components/notice.tsx";
import { Page } from "../../components/page.tsx";
import { useClient, useOnReturn, useOrg } from "../../lib/queries.ts";

/** Where an authorisation server sends a person back to. */
export function AuthorisedPage(): ReactNode {
  const { name } = useParams<{ name: string }>();
  const [client, router, home] = [useClient(), useRouter(), `/${useOrg()}/connections/${name}`];
  const error = useOnReturn(async ({ state = "", code, iss, error: refusal }) => {
    await client.call("finishAuthorisation", { name, state, code, iss, error: refusal });
    router.replace(home);
  });

  return (
    <Page narrow title={`Authorising ${name}`}>
      {error ? <ErrorNotice error={error} /> : <Notice>Fetching its token and its tools…</Notice>}
      {error && (
        <div>
          <ButtonLink href={home}>Back to the connection</ButtonLink>
        </div>
      )}
    </Page>
  );
}

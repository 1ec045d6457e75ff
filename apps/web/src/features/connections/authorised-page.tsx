"use client";

import { useParams, useRouter } from "next/navigation";
import { type ReactNode, useEffect, useRef } from "react";
import { ButtonLink } from "../../components/button.tsx";
import { ErrorNotice, Notice } from "../../components/notice.tsx";
import { Page } from "../../components/page.tsx";
import { useChange, useClient, useOrg } from "../../lib/queries.ts";

/** Where an authorisation server sends a person back to. */
export function AuthorisedPage(): ReactNode {
  const { name } = useParams<{ name: string }>();
  const [client, router, home] = [useClient(), useRouter(), `/${useOrg()}/connections/${name}`];
  const { mutate, error } = useChange(async () => {
    const { state = "", code, iss, error: refusal } = Object.fromEntries(new URLSearchParams(location.search));
    await client.call("finishAuthorisation", { name, state, code, iss, error: refusal });
    router.replace(home);
  });
  // A code is good once.
  const sent = useRef(false);
  useEffect(() => {
    if (!sent.current) mutate();
    sent.current = true;
  }, [mutate]);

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

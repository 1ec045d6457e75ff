import Link from "next/link";
import type { ReactNode } from "react";
import { Form } from "../../components/form.tsx";
import { ErrorNotice } from "../../components/notice.tsx";
import { auth } from "../../lib/auth.ts";
import { useChange } from "../../lib/queries.ts";
import { leaveAfter } from "./leave.ts";

function signOut(destination = "/sign-in"): Promise<never> {
  return leaveAfter(auth("signOut", {}), destination);
}

export function SignOut(): ReactNode {
  return <Form verb="Sign out" look="plain" submit={() => signOut()} />;
}

export function SignedInAs({ email, afterwards }: { email: string; afterwards?: string }): ReactNode {
  const leave = useChange(() => signOut(afterwards));
  return (
    <>
      <p className="wrap-anywhere">
        Signed in as {email} ·{" "}
        <Link href="/account" prefetch={false} className="link">
          Account
        </Link>{" "}
        ·{" "}
        <button type="button" className="link" onClick={() => leave.mutate()}>
          Sign out
        </button>
      </p>
      <ErrorNotice error={leave.error} />
    </>
  );
}

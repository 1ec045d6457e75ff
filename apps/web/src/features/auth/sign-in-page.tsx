"use client";

import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { Input } from "../../components/fields.tsx";
import { Form } from "../../components/form.tsx";
import { Notice } from "../../components/notice.tsx";
import { LonePage } from "../../components/page.tsx";
import { Loaded } from "../../components/states.tsx";
import { postAuth, useNeedsSetup } from "../../lib/api.ts";
import type { FormValues } from "../../lib/form-values.ts";
import { localPath } from "../../lib/local-path.ts";
import { leaveFor } from "./leave.ts";

export function NoOwnerYet(): ReactNode {
  return (
    <Notice tone="accent">
      Remit has no owner yet. Open the setup link that <code>npm start</code> printed.
    </Notice>
  );
}

export function SignInPage(): ReactNode {
  const query = useSearchParams();
  async function signIn(values: FormValues): Promise<void> {
    await postAuth("sign-in/email", { email: values.text("email"), password: values.raw("password") });
    await leaveFor(localPath(query.get("next")));
  }
  return (
    <LonePage title="Sign in">
      {query.get("error") === "link" && (
        <Notice tone="wait">
          That link is used up or has expired. Use your password, or ask the operator for a new link.
        </Notice>
      )}
      <Loaded query={useNeedsSetup()}>
        {(needsSetup) =>
          needsSetup ? (
            <NoOwnerYet />
          ) : (
            <Form verb="Sign in" submit={signIn}>
              <Input label="E-mail address" name="email" type="email" autoComplete="username" required autoFocus />
              <Input label="Password" name="password" type="password" autoComplete="current-password" required />
            </Form>
          )
        }
      </Loaded>
    </LonePage>
  );
}

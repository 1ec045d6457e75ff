"use client";

import type { Me } from "@remit/contracts";
import type { ReactNode } from "react";
import { Input, NewPasswordInput } from "../../components/fields.tsx";
import { Form } from "../../components/form.tsx";
import { Page, Section } from "../../components/page.tsx";
import { Loaded } from "../../components/states.tsx";
import { postAuth, useMe } from "../../lib/api.ts";
import type { FormValues } from "../../lib/form-values.ts";
import { useViewer } from "../../lib/viewer.ts";
import { SignOut } from "../auth/sign-out.tsx";
import { Tokens } from "./tokens.tsx";

function PasswordForm({ me }: { me: Me }): ReactNode {
  function save(values: FormValues): Promise<void> {
    const password = values.raw("password");
    if (!me.has_password) return postAuth("first-password", { password });
    return postAuth("change-password", {
      currentPassword: values.raw("current"),
      newPassword: password,
      revokeOtherSessions: true,
    });
  }
  return (
    <Form
      verb={me.has_password ? "Change password" : "Set password"}
      look="plain"
      done="Your password is saved."
      submit={save}
    >
      <p className="text-muted">
        {me.has_password
          ? "Changing it signs you out everywhere else."
          : "You came in by a link. Set a password to sign in without one."}
      </p>
      <input hidden readOnly autoComplete="username" value={me.email} />
      <div className="grid gap-4 sm:grid-cols-2">
        {me.has_password && (
          <Input label="Current password" name="current" type="password" autoComplete="current-password" required />
        )}
        <NewPasswordInput label="New password" />
      </div>
    </Form>
  );
}

export function AccountPage(): ReactNode {
  const { name, email, grants } = useViewer().member;
  const roles = [...new Set(grants.map(({ role }) => role))].join(", ");
  return (
    <Page title="Account" about={`${name} (${email}). Role: ${roles}.`} actions={<SignOut />} narrow>
      <div className="card p-4">
        <Section title="Password">
          <Loaded query={useMe()}>{(me) => <PasswordForm me={me} />}</Loaded>
        </Section>
      </div>
      <div className="card p-4">
        <Tokens />
      </div>
    </Page>
  );
}

"use client";

import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { useOrg } from "../../lib/queries.ts";
import { SectionFrame, type Sections } from "../shell/section-frame.tsx";

const SECTIONS: Sections = [
  ["general", "General", "org:read"],
  ["members", "Members", "org:read"],
  ["invitations", "Invitations", "members:manage"],
  ["teams", "Teams", "org:read"],
  ["roles", "Roles", "org:read"],
  ["repositories", "Repositories", "repositories:read"],
  ["redaction", "Redaction", "org:read"],
  ["retention", "Retention", "org:read"],
  ["webhooks", "Webhooks", "webhooks:manage"],
  ["tokens", "Service tokens", "tokens:manage"],
  ["sso", "Single sign-on", "sso:manage"],
];

export function SettingsFrame({ children }: { children: ReactNode }): ReactNode {
  return (
    <SectionFrame label="Settings" base="settings" sections={SECTIONS}>
      {children}
    </SectionFrame>
  );
}

export function FirstSettingsPage(): ReactNode {
  redirect(`/${useOrg()}/settings/general`);
}

"use client";

import type { Permission } from "@remit/contracts";
import { can } from "@remit/core";
import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { useOrg } from "../../lib/queries.ts";
import { useViewer } from "../../lib/viewer.ts";
import { NavLink } from "../shell/nav-link.tsx";

const SECTIONS: [to: string, name: string, needs: Permission][] = [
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
  const { grants } = useViewer().member;
  return (
    <div className="mx-auto flex h-full max-w-6xl max-md:flex-col">
      <nav
        aria-label="Settings"
        className="flex shrink-0 max-md:flex-wrap max-md:border-b max-md:px-2 max-md:py-1.5 max-md:text-xs md:w-44 md:flex-col md:gap-0.5 md:pt-6 md:pl-3.5"
      >
        {SECTIONS.filter(([, , needs]) => can(grants, needs)).map(([to, name]) => (
          <NavLink key={to} to={`settings/${to}`} className="aria-[current]:bg-line!">
            {name}
          </NavLink>
        ))}
      </nav>
      <div className="min-h-0 min-w-0 flex-1">{children}</div>
    </div>
  );
}

export function FirstSettingsPage(): ReactNode {
  redirect(`/${useOrg()}/settings/general`);
}

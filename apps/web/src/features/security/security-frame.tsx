"use client";

import { can } from "@remit/core";
import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { useOrg } from "../../lib/queries.ts";
import { useViewer } from "../../lib/viewer.ts";
import { SectionFrame, type Sections } from "../shell/section-frame.tsx";

const SECTIONS: Sections = [
  ["incidents", "Incidents", "runs:read"],
  ["trust", "Workspace trust", "repositories:read"],
  ["failure-modes", "Failure modes", "runs:read"],
  ["response", "Stop and response", "org:read"],
  ["notes", "Notes", "runs:read"],
  ["drills", "Drills", "ledger:read"],
  ["reviews", "Reviews", "ledger:read"],
];

export function SecurityFrame({ children }: { children: ReactNode }): ReactNode {
  return (
    <SectionFrame label="Security" base="security" sections={SECTIONS}>
      {children}
    </SectionFrame>
  );
}

export function FirstSecurityPage(): ReactNode {
  const { grants } = useViewer().member;
  redirect(`/${useOrg()}/security/${SECTIONS.find(([, , needs]) => can(grants, needs))?.[0]}`);
}

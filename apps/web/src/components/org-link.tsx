import { shortId } from "@remit/contracts";
import Link from "next/link";
import type { ReactNode } from "react";
import { useOrg } from "../lib/queries.ts";

/** `to` is below the organisation. */
export function OrgLink({ to, children }: { to: string; children: ReactNode }): ReactNode {
  return (
    <Link href={`/${useOrg()}/${to}`} prefetch={false} className="link">
      {children}
    </Link>
  );
}

export function RunLink({ id }: { id: string }): ReactNode {
  return <OrgLink to={`runs/${id}`}>Run {shortId(id)}</OrgLink>;
}

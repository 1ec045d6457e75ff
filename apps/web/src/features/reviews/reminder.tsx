import type { ReactNode } from "react";
import { Notice } from "../../components/notice.tsx";
import { OrgLink } from "../../components/org-link.tsx";
import { useRead } from "../../lib/queries.ts";

/** It shows nothing to someone who may not read reviews. */
export function ReviewReminder(): ReactNode {
  return useRead("listReviews", { state: "open" }).data?.items.map(({ id, quarter }) => (
    <Notice key={id} tone="wait">
      The access and audit review of {quarter} needs a sign-off.{" "}
      <OrgLink to={`security/reviews/${id}`}>Read it</OrgLink>
    </Notice>
  ));
}

"use client";

import type { ReviewSummary } from "@remit/contracts";
import { ClipboardCheck } from "lucide-react";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { AgentText } from "../../components/agent-text.tsx";
import { Badge } from "../../components/badge.tsx";
import { Button } from "../../components/button.tsx";
import { PagedRows } from "../../components/card-rows.tsx";
import { FormDialog } from "../../components/form-dialog.tsx";
import { OrgLink } from "../../components/org-link.tsx";
import { Page } from "../../components/page.tsx";
import { Row } from "../../components/panel.tsx";
import { Empty } from "../../components/states.tsx";
import { formatDay } from "../../lib/format.ts";
import { SLOW_REFRESH_MS, useClient, useOrg, usePaged } from "../../lib/queries.ts";
import { useRefusal } from "../../lib/viewer.ts";
import { ReviewReminder } from "./reminder.tsx";

function ReviewRow({ review: { id, quarter, opened_at, opened_by, signed } }: { review: ReviewSummary }): ReactNode {
  const opened = `Opened ${formatDay(opened_at)}${opened_by ? `, early, by ${opened_by.name}` : ""}`;
  return (
    <Row
      title={<OrgLink to={`security/reviews/${id}`}>{quarter}</OrgLink>}
      badges={signed ? <Badge tone="good">Signed off</Badge> : <Badge tone="wait">Open</Badge>}
      detail={
        <AgentText>{signed ? `${opened} · signed off ${formatDay(signed.at)} by ${signed.by.name}` : opened}</AgentText>
      }
    />
  );
}

function OpenEarly(): ReactNode {
  const [client, org, router, refusal] = [useClient(), useOrg(), useRouter(), useRefusal("reviews:sign")];
  return (
    <FormDialog
      opener={<Button refusal={refusal}>Open one early</Button>}
      title="Open a review now?"
      about="It covers this quarter so far. The whole quarter's still opens when the quarter ends."
      verb="Open review"
      submit={async () => router.push(`/${org}/security/reviews/${(await client.call("openReview", {})).id}`)}
    />
  );
}

export function ReviewsPage(): ReactNode {
  const empty = (
    <Empty icon={ClipboardCheck} title="No reviews yet">
      The first opens when this quarter ends, and admins are mailed. You can also open one early.
    </Empty>
  );
  return (
    <Page
      title="Reviews"
      about="Each quarter, a person checks who has access and what happened."
      actions={<OpenEarly />}
    >
      <ReviewReminder />
      <PagedRows query={usePaged("listReviews", {}, SLOW_REFRESH_MS)} empty={empty}>
        {(review) => <ReviewRow key={review.id} review={review} />}
      </PagedRows>
    </Page>
  );
}

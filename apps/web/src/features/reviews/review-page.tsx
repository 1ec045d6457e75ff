"use client";

import type { Review } from "@remit/contracts";
import { canonicalJson } from "@remit/core";
import { reviewSections } from "@remit/core/report";
import { useParams } from "next/navigation";
import { type ReactNode, useState } from "react";
import { AgentBlock, AgentText } from "../../components/agent-text.tsx";
import { Badge } from "../../components/badge.tsx";
import { Button } from "../../components/button.tsx";
import { TextArea } from "../../components/fields.tsx";
import { Form } from "../../components/form.tsx";
import { Notice } from "../../components/notice.tsx";
import { Facts, Page } from "../../components/page.tsx";
import { Panel, Row, Rows } from "../../components/panel.tsx";
import { Loaded } from "../../components/states.tsx";
import { download } from "../../lib/download.ts";
import { formatDate } from "../../lib/format.ts";
import { useClient, useRead } from "../../lib/queries.ts";
import { useRefusal } from "../../lib/viewer.ts";

function Sections({ review }: { review: Review }): ReactNode {
  return reviewSections(review.report).map(({ title, none, rows }) => (
    <Panel key={title} title={title}>
      <Rows empty={none}>
        {rows.map((row, index) => (
          <Row
            key={index}
            title={<AgentText>{row.title}</AgentText>}
            detail={row.detail && <AgentText>{row.detail}</AgentText>}
            badges={row.flags.map((flag) => (
              <Badge key={flag} tone="wait">
                {flag}
              </Badge>
            ))}
          />
        ))}
      </Rows>
    </Panel>
  ));
}

/** The report stays as it was first shown until its reader asks, so that nobody signs what slipped in unseen. */
function Open({ latest }: { latest: Review }): ReactNode {
  const [client, refusal] = [useClient(), useRefusal("reviews:sign")];
  const [shown, show] = useState(latest);
  const { id: review_id, digest } = shown;
  return (
    <>
      <Sections review={shown} />
      <Panel title="Sign-off" about="The audit trail records your note and the digest of this report, which is kept.">
        {latest.digest !== digest && (
          <Notice tone="wait">
            Something has changed since this report was shown.{" "}
            <Button onClick={() => show(latest)}>Show it as it is now</Button>
          </Notice>
        )}
        <Form
          verb="Sign off"
          refusal={refusal}
          submit={(values) => client.call("signReview", { review_id, digest, note: values.text("note") })}
        >
          <TextArea label="Note" name="note" required maxLength={2000} hint="What you checked, and what you changed." />
        </Form>
      </Panel>
    </>
  );
}

function Signed({ review, signed }: { review: Review; signed: NonNullable<Review["signed"]> }): ReactNode {
  const save = (): void => download(`review-${review.quarter}.json`, "application/json", canonicalJson(review.report));
  return (
    <>
      <Sections review={review} />
      <Panel title="Signed off" actions={<Button onClick={save}>Download the report</Button>}>
        <Facts
          facts={{
            By: <AgentText>{signed.by.name}</AgentText>,
            On: formatDate(signed.at),
            "SHA-256": <code className="text-xs">{review.digest}</code>,
          }}
        />
        <AgentBlock>{signed.note}</AgentBlock>
      </Panel>
    </>
  );
}

export function ReviewPage(): ReactNode {
  const query = useRead("getReview", { review_id: useParams<{ id: string }>().id }, { gcTime: 0 });
  const { data } = query;
  const period = data && `the audit trail from ${formatDate(data.from)} to ${formatDate(data.to)}`;
  return (
    <Page
      title={data ? `Review of ${data.quarter}` : "Review"}
      about={data && `Access as it ${data.signed ? "stood at the sign-off" : "stands now"}, and ${period}.`}
      actions={data?.signed && <Badge tone="good">Signed off</Badge>}
    >
      <Loaded query={query}>
        {(review) => (review.signed ? <Signed review={review} signed={review.signed} /> : <Open latest={review} />)}
      </Loaded>
    </Page>
  );
}

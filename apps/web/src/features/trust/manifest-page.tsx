"use client";

import type { ManifestReview } from "@remit/contracts";
import { useParams } from "next/navigation";
import type { ReactNode } from "react";
import { AgentText } from "../../components/agent-text.tsx";
import { Button } from "../../components/button.tsx";
import { Confirm } from "../../components/confirm.tsx";
import { ReasonInput } from "../../components/fields.tsx";
import { FormDialog } from "../../components/form-dialog.tsx";
import { OrgLink } from "../../components/org-link.tsx";
import { Facts, Page } from "../../components/page.tsx";
import { Panel } from "../../components/panel.tsx";
import { Unloaded } from "../../components/states.tsx";
import { Ago } from "../../components/time.tsx";
import { plural } from "../../lib/format.ts";
import { useClient, useRead } from "../../lib/queries.ts";
import { useRefusal } from "../../lib/viewer.ts";
import { ManifestBadges } from "./badges.tsx";
import { Changes } from "./changes.tsx";
import { Effects } from "./effects.tsx";

function Decide({
  review: { id: manifest_id, digest, status, repository, executes },
}: {
  review: ManifestReview;
}): ReactNode {
  const client = useClient();
  const refusal = useRefusal("repositories:trust", repository.team_id);
  const verb = status === "approved" ? "Withdraw" : "Reject";
  return (
    <div className="flex flex-wrap justify-end gap-2">
      {status !== "rejected" && (
        <Confirm
          label={verb}
          refusal={refusal}
          title={status === "approved" ? "Withdraw the approval?" : "Reject this configuration?"}
          about="Runs start without it. One that is live keeps what it has."
          verb={`${verb} it`}
          submit={(values) => client.call("rejectManifest", { manifest_id, reason: values.optional("reason") })}
        >
          <ReasonInput />
        </Confirm>
      )}
      {status !== "approved" && (
        <FormDialog
          opener={
            <Button look="primary" refusal={refusal}>
              Approve
            </Button>
          }
          title={`Approve this for ${repository.name}?`}
          about={`New runs use it${executes ? ", and execute its commands" : ""}, on any branch that has exactly this content.`}
          verb="Approve it"
          submit={(values) =>
            client.call("approveManifest", { manifest_id, digest, reason: values.optional("reason") })
          }
        >
          <ReasonInput />
        </FormDialog>
      )}
    </div>
  );
}

function Review({ review }: { review: ManifestReview }): ReactNode {
  const { repository, url, commit, run_id, captured_at, digest, decided, compared_with, changes } = review;
  const changed = changes.filter(({ change }) => change !== "unchanged").length;
  const since = compared_with && (
    <>
      {plural(changed, "file")} changed since{" "}
      <OrgLink to={`security/trust/${compared_with.id}`}>the last approval</OrgLink>.
    </>
  );
  return (
    <Page
      title={`Configuration of ${repository.name}`}
      about={<ManifestBadges of={review} />}
      actions={<Decide review={review} />}
    >
      <div className="card p-4">
        <Facts
          facts={{
            Source: <AgentText>{url ?? "Uploaded from someone's machine"}</AgentText>,
            Found: (
              <>
                <Ago at={captured_at} /> by <OrgLink to={`runs/${run_id}`}>a run</OrgLink>, at{" "}
                <code className="text-xs">{commit.slice(0, 12)}</code>
              </>
            ),
            Decided: decided && (
              <>
                <Ago at={decided.at} /> by {decided.by.name}
              </>
            ),
            Digest: <code className="text-xs">{digest}</code>,
          }}
        />
      </div>
      {!since && <Effects effects={review.effects} />}
      <Panel title="Files" about={since ?? "There is no earlier approval to compare with."}>
        <Changes key={review.id} changes={changes} />
      </Panel>
      {since && <Effects effects={review.effects} />}
    </Page>
  );
}

export function ManifestPage(): ReactNode {
  const { id } = useParams<{ id: string }>();
  const query = useRead("getManifest", { manifest_id: id });
  if (query.data) return <Review review={query.data} />;
  return (
    <Page title="Configuration">
      <Unloaded query={query} />
    </Page>
  );
}

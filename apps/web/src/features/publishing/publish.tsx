import { isOpenPublication, type PublishPlan, type Run } from "@remit/contracts";
import { GitPullRequestArrow } from "lucide-react";
import type { ReactNode } from "react";
import { AgentText } from "../../components/agent-text.tsx";
import { Button } from "../../components/button.tsx";
import { Input } from "../../components/fields.tsx";
import { FormDialog } from "../../components/form-dialog.tsx";
import { Facts } from "../../components/page.tsx";
import { useClient, useRead } from "../../lib/queries.ts";

function PlanFields({ plan: { url, connection, branch, base, title } }: { plan: PublishPlan }): ReactNode {
  return (
    <>
      <Facts
        facts={{
          Repository: <AgentText>{url}</AgentText>,
          Connection: connection,
          "New branch": <code className="text-xs">{branch}</code>,
        }}
      />
      <Input label="Title" name="title" defaultValue={title} maxLength={250} required />
      <Input
        label="Base branch"
        name="base"
        defaultValue={base ?? ""}
        hint="The work is proposed for this branch. Nothing is pushed to it."
        required
      />
    </>
  );
}

function PublishDialog({ run }: { run: Run }): ReactNode {
  const client = useClient();
  const { data, error } = useRead("planPublication", { run_id: run.id });
  const { plan, cannot_publish } = data ?? {};
  const what = plan?.pull_request ? "to a new branch, and opens a pull request" : "to a new branch";
  return (
    <FormDialog
      opener={
        <Button refusal={cannot_publish ?? error?.message} inactive={!plan}>
          <GitPullRequestArrow aria-hidden /> Publish
        </Button>
      }
      title="Publish this run"
      about={`Remit pushes its diff as one commit ${what}. The run's policies decide first, and may ask a person.`}
      verb="Publish"
      submit={(values) =>
        client.call("publishRun", { run_id: run.id, title: values.text("title"), base: values.text("base") })
      }
    >
      {plan && <PlanFields plan={plan} />}
    </FormDialog>
  );
}

/** For a run that changed something, unless that is published or on its way. */
export function Publish({ run }: { run: Run }): ReactNode {
  const status = run.publication?.status;
  const changed = run.artifacts.some(({ kind, size }) => kind === "diff" && size > 0);
  return changed && !(status && (status === "published" || isOpenPublication(status))) && <PublishDialog run={run} />;
}

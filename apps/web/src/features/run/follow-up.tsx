import type { Run } from "@remit/contracts";
import { MessageSquarePlus } from "lucide-react";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { AgentText } from "../../components/agent-text.tsx";
import { Button } from "../../components/button.tsx";
import { BudgetFields, TextArea } from "../../components/fields.tsx";
import { FormDialog } from "../../components/form-dialog.tsx";
import { OrgLink } from "../../components/org-link.tsx";
import { budgetOf, type FormValues } from "../../lib/form-values.ts";
import { useCreate, useOrg, useRead } from "../../lib/queries.ts";
import { useRefusal } from "../../lib/viewer.ts";
import { PublishFields, publishOf } from "../publishing/publish-fields.tsx";
import { OversightSelect } from "../runs/oversight-select.tsx";

const MOST_LINKED = 5;

export function Continue({ run }: { run: Run }): ReactNode {
  const [org, router, create] = [useOrg(), useRouter(), useCreate()];
  const held = run.artifacts.some(({ kind, quarantined }) => kind === "diff" && quarantined);
  const refusal =
    useRefusal("runs:create", run.team_id) ?? (held ? "Its diff is quarantined. Release that first." : null);
  async function start(values: FormValues): Promise<void> {
    const { id } = await create("continueRun", {
      run_id: run.id,
      message: values.text("message"),
      autonomous: values.text("oversight") === "autonomous",
      budget: budgetOf(values),
      publish: publishOf(values),
    });
    router.push(`/${org}/runs/${id}`);
  }
  return (
    <FormDialog
      opener={
        <Button refusal={refusal}>
          <MessageSquarePlus aria-hidden /> Continue
        </Button>
      }
      title="Continue this run"
      about="A new run starts from this one's changes and its summary, under today's agent and policies."
      verb="Start follow-up"
      submit={start}
    >
      <TextArea
        label="Follow-up message"
        name="message"
        rows={5}
        placeholder="What should the agent do next?"
        required
      />
      <OversightSelect autonomous={run.autonomous} />
      <PublishFields />
      <BudgetFields />
    </FormDialog>
  );
}

function RunLink({ lead, id, task }: { lead: string; id: string; task: string }): ReactNode {
  return (
    <span className="max-w-80 truncate">
      {lead}{" "}
      <OrgLink to={`runs/${id}`}>
        <AgentText>{task.slice(0, 100)}</AgentText>
      </OrgLink>
    </span>
  );
}

function Earlier({ id }: { id: string }): ReactNode {
  return <RunLink lead="Continues" id={id} task={useRead("getRun", { run_id: id }).data?.task ?? "an earlier run"} />;
}

/** The run that this one continues, and the newest of those that continue it. */
export function Lineage({ run }: { run: Run }): ReactNode {
  const later = useRead("listRuns", { continues: run.id, limit: MOST_LINKED }, { enabled: run.finished_at !== null });
  return (
    <>
      {run.continues && <Earlier id={run.continues} />}
      {later.data?.items.map(({ id, task }) => (
        <RunLink key={id} lead="Continued by" id={id} task={task} />
      ))}
    </>
  );
}

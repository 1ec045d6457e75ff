import type { Run } from "@remit/contracts";
import { can, isFinished } from "@remit/core";
import { Eraser } from "lucide-react";
import type { ReactNode } from "react";
import { Button, ButtonLink } from "../../components/button.tsx";
import { Section } from "../../components/page.tsx";
import { Empty } from "../../components/states.tsx";
import { formatDate, formatDay } from "../../lib/format.ts";
import { useClient, useOrg, useRead } from "../../lib/queries.ts";
import { useRefusal, useViewer } from "../../lib/viewer.ts";
import { AFRESH, ErasureDialog, ErasureForm } from "./erasure-form.tsx";
import { PlaceHold } from "./holds.tsx";

type Erasure = NonNullable<Run["erased"]>;

const DAY_MS = 86_400_000;
const CAUSES: Record<Erasure["cause"], string> = {
  request: "at an owner's request",
  purge: "when its repository was purged",
  retention: "at the end of the retention period",
};

const told = ({ at, cause }: Erasure): string => `Its content was erased on ${formatDate(at)}, ${CAUSES[cause]}.`;

/** In place of a tab whose content is gone. */
export function Erased({ erasure }: { erasure: Erasure }): ReactNode {
  const href = `/${useOrg()}/audit?event=${erasure.seq}`;
  const mayRead = can(useViewer().member.grants, "ledger:read");
  return (
    <Empty
      icon={Eraser}
      title="This run was erased"
      action={mayRead && <ButtonLink href={href}>See who and why</ButtonLink>}
    >
      {told(erasure)} Its RunSpec, its cost and the order of its events are kept.
    </Empty>
  );
}

function EraseForm({ run_id, close }: { run_id: string; close: () => void }): ReactNode {
  const client = useClient();
  return (
    <ErasureForm
      preview={useRead("previewErasure", { run_id }, AFRESH)}
      verb="Erase for good"
      erase={(confirm, options) => client.call("eraseRun", { run_id, confirm }, options)}
      close={close}
    />
  );
}

function Erase({ run }: { run: Run }): ReactNode {
  const held = run.legal_hold ? "It is under a legal hold." : null;
  const refusal = useRefusal("org:own") ?? held ?? (isFinished(run.status) ? null : "It has not ended.");
  return (
    <ErasureDialog
      opener={
        <Button look="danger" refusal={refusal}>
          Erase content
        </Button>
      }
      title="Erase this run's content?"
      about="Its task, calls, results and files go, and cannot be brought back. Its decisions can then no longer be checked."
    >
      {(close) => <EraseForm run_id={run.id} close={close} />}
    </ErasureDialog>
  );
}

function Standing({ run: { erased, legal_hold, finished_at } }: { run: Run }): ReactNode {
  const days = useRead("getRetention", {}).data?.days;
  if (erased) return told(erased);
  if (legal_hold) return "A legal hold keeps it from being erased. Holds are lifted under Retention in the settings.";
  if (days === undefined) return null;
  if (days === null) return "No retention period is set, so its content is kept until an owner erases it.";
  if (!finished_at) return "Its content expires at the end of the retention period, which starts when it ends.";
  return `Its content expires on ${formatDay(new Date(Date.parse(finished_at) + days * DAY_MS).toISOString())}.`;
}

export function Keeping({ run }: { run: Run }): ReactNode {
  return (
    <Section title="Keeping and erasing">
      <p>
        <Standing run={run} />
      </p>
      {!run.erased && (
        <div className="flex flex-wrap gap-2">
          <PlaceHold run_id={run.id} />
          <Erase run={run} />
        </div>
      )}
    </Section>
  );
}

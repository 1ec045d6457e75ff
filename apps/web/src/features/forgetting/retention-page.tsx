"use client";

import { MAX_RETENTION_DAYS, Retention } from "@remit/contracts";
import { can } from "@remit/core";
import { type ReactNode, useState } from "react";
import { Button } from "../../components/button.tsx";
import { Input, ReasonInput } from "../../components/fields.tsx";
import { FormDialog } from "../../components/form-dialog.tsx";
import { Page } from "../../components/page.tsx";
import { Panel } from "../../components/panel.tsx";
import { Loaded } from "../../components/states.tsx";
import { plural } from "../../lib/format.ts";
import { useClient, useRead } from "../../lib/queries.ts";
import { useDebounced } from "../../lib/use-debounced.ts";
import { useRefusal, useViewer } from "../../lib/viewer.ts";
import { AFRESH, ErasureDialog, ErasureForm } from "./erasure-form.tsx";
import { Holds } from "./holds.tsx";

const USUAL_DAYS = 365;
const OUT_OF_RANGE = new Error(`Give a whole number of days, from 1 to ${MAX_RETENTION_DAYS}.`);

function PeriodForm({ current, close }: { current: number | null; close: () => void }): ReactNode {
  const client = useClient();
  const [typed, setTyped] = useState(String(current ?? USUAL_DAYS));
  const days = Number(typed);
  const valid = Retention.safeParse({ days }).success;
  const settled = useDebounced(typed, 250) === typed;
  const { data, error } = useRead("previewRetention", { days }, { ...AFRESH, enabled: valid && settled });
  return (
    <ErasureForm
      preview={{ data, error: valid ? error : OUT_OF_RANGE }}
      verb="Save period"
      erase={(confirm, options) => client.call("setRetention", { days, confirm }, options)}
      close={close}
    >
      <Input
        label="Days after a run ends"
        type="number"
        value={typed}
        onChange={({ target }) => setTyped(target.value)}
      />
    </ErasureForm>
  );
}

function Period({ days }: Retention): ReactNode {
  const [client, refusal] = [useClient(), useRefusal("org:own")];
  return (
    <Panel
      title="Retention period"
      about={
        days ? `A run's content is erased ${plural(days, "day")} after it ends.` : "None is set, so nothing expires."
      }
      actions={
        <>
          <ErasureDialog
            opener={<Button refusal={refusal}>{days ? "Change" : "Set a period"}</Button>}
            title="Set the retention period"
            about="Older runs are erased at once, and the others as they reach this age. That cannot be undone."
          >
            {(close) => <PeriodForm current={days} close={close} />}
          </ErasureDialog>
          {days && (
            <FormDialog
              opener={<Button refusal={refusal}>Keep for ever</Button>}
              title="Keep runs for ever?"
              about="Nothing more expires. What was erased stays erased."
              verb="Clear period"
              submit={(values) => client.call("setRetention", { days: null }, { reason: values.optional("reason") })}
            >
              <ReasonInput />
            </FormDialog>
          )}
        </>
      }
    />
  );
}

export function RetentionPage(): ReactNode {
  return (
    <Page
      title="Retention"
      about="Erasing takes a run's task, calls, results and files. Who did what when stays, and can still be verified."
    >
      <Loaded query={useRead("getRetention", {})}>{({ days }) => <Period days={days} />}</Loaded>
      {can(useViewer().member.grants, "holds:manage") && <Holds />}
    </Page>
  );
}

"use client";

import { type ResponseSettings, SURE_ABOVE } from "@remit/contracts";
import type { ReactNode } from "react";
import { Button } from "../../components/button.tsx";
import { Checkbox } from "../../components/checkbox.tsx";
import { NameOptions, Select } from "../../components/fields.tsx";
import { FormDialog } from "../../components/form-dialog.tsx";
import { Facts, Page } from "../../components/page.tsx";
import { Panel } from "../../components/panel.tsx";
import { Loaded } from "../../components/states.tsx";
import { useAll, useClient, useRead } from "../../lib/queries.ts";
import { useRefusal } from "../../lib/viewer.ts";
import { DetectorsPanel } from "./detectors-panel.tsx";
import { StopPanel } from "./stop-panel.tsx";

function AuditorFields({ auditor, auto_remediate }: ResponseSettings): ReactNode {
  return (
    <Loaded query={useAll("listAgents", {})}>
      {(agents) => (
        <>
          <Select
            label="Auditor"
            name="auditor"
            defaultValue={auditor ?? ""}
            hint="Its runs start in your name. Its team can read the evidence that it is given."
          >
            <option value="">None</option>
            <NameOptions of={agents} />
          </Select>
          <Checkbox
            label="Apply its fix without asking"
            name="auto"
            defaultChecked={auto_remediate}
            hint={`Only above a confidence of ${SURE_ABOVE}, and only to pause the agent or its schedule, or to revoke a leaked connection.`}
          />
        </>
      )}
    </Loaded>
  );
}

function AuditorPanel({ settings }: { settings: ResponseSettings }): ReactNode {
  const [client, refusal] = [useClient(), useRefusal("org:manage")];
  return (
    <Panel
      title="Investigation"
      about="An auditor is an agent that reads an incident's evidence in a read-only run, and proposes a fix."
      actions={
        <FormDialog
          opener={<Button refusal={refusal}>Choose an auditor</Button>}
          title="Choose an auditor"
          about="It is started once for each incident of a run, and costs what any run does."
          verb="Save"
          submit={(values) =>
            client.call("changeResponseSettings", {
              auditor: values.optional("auditor") ?? null,
              auto_remediate: values.checked("auto"),
            })
          }
        >
          <AuditorFields {...settings} />
        </FormDialog>
      }
    >
      <Facts
        facts={{
          Auditor: settings.auditor ?? "None",
          Fixes: settings.auto_remediate ? "Applied when the auditor is sure" : "Always left to a person",
        }}
      />
    </Panel>
  );
}

export function ResponsePage(): ReactNode {
  return (
    <Page title="Stop and response" about="Stop agents now, and choose what Remit does by itself.">
      <StopPanel />
      <Loaded query={useRead("getResponseSettings", {})}>
        {(settings) => (
          <>
            <DetectorsPanel detectors={settings.detectors} />
            <AuditorPanel settings={settings} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

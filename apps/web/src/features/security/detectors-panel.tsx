import {
  Detector,
  DetectorResponse,
  DETECTORS,
  type DetectorSetting,
  RESPONSE_MEANING,
  type ResponseSettings,
} from "@remit/contracts";
import type { ReactNode } from "react";
import { Badge } from "../../components/badge.tsx";
import { Button } from "../../components/button.tsx";
import { Input, Select } from "../../components/fields.tsx";
import { FormDialog } from "../../components/form-dialog.tsx";
import { Panel, Row, Rows } from "../../components/panel.tsx";
import { useClient } from "../../lib/queries.ts";
import { useRefusal } from "../../lib/viewer.ts";

function Tune({ detector, setting }: { detector: Detector; setting: DetectorSetting }): ReactNode {
  const [client, refusal] = [useClient(), useRefusal("org:manage")];
  const { title, about, responses, threshold: range } = DETECTORS[detector];
  return (
    <FormDialog
      opener={
        <Button aria-label={`Change ${title.toLowerCase()}`} refusal={refusal}>
          Change
        </Button>
      }
      {...{ title, about }}
      verb="Save"
      submit={(values) => {
        const change = { response: DetectorResponse.parse(values.text("response")), threshold: values.number("at") };
        return client.call("changeResponseSettings", { detectors: { [detector]: change } });
      }}
    >
      <Select label="Response" name="response" defaultValue={setting.response}>
        {responses.map((response) => (
          <option key={response} value={response}>
            {RESPONSE_MEANING[response]}
          </option>
        ))}
      </Select>
      {range && (
        <Input
          label="Threshold"
          name="at"
          type="number"
          required
          min={range.min}
          max={range.max}
          defaultValue={setting.threshold ?? range.usual}
          hint={`The usual one is ${range.usual} ${range.unit}.`}
        />
      )}
    </FormDialog>
  );
}

export function DetectorsPanel({ detectors }: Pick<ResponseSettings, "detectors">): ReactNode {
  return (
    <Panel title="Detectors" about="A run that an outsider could have steered never pauses its agent.">
      <Rows>
        {Detector.options.map((detector) => {
          const { title, about, responses, threshold: range } = DETECTORS[detector];
          const { response, threshold } = detectors[detector];
          return (
            <Row
              key={detector}
              title={title}
              badges={<Badge tone={response === "off" ? "plain" : "accent"}>{RESPONSE_MEANING[response]}</Badge>}
              detail={range ? `${about} The threshold is ${threshold} ${range.unit}.` : about}
              actions={responses.length > 1 && <Tune detector={detector} setting={detectors[detector]} />}
            />
          );
        })}
      </Rows>
    </Panel>
  );
}

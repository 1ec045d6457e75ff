import type { Trigger, TriggerTrial } from "@remit/contracts";
import { parsePayload, planArrival } from "@remit/core";
import { Play } from "lucide-react";
import { useRouter } from "next/navigation";
import { type ReactNode, useMemo, useState } from "react";
import { AgentBlock, AgentText } from "../../components/agent-text.tsx";
import { Button } from "../../components/button.tsx";
import { TextArea } from "../../components/fields.tsx";
import { FormDialog } from "../../components/form-dialog.tsx";
import { Notice } from "../../components/notice.tsx";
import { Section } from "../../components/page.tsx";
import { useNow } from "../../components/time.tsx";
import { useCreate, useOrg } from "../../lib/queries.ts";
import { useRefusal } from "../../lib/viewer.ts";
import { membersOf, payloadOf } from "./payload-form.ts";

const AS_JSON = "";

function parsed(json: string): unknown {
  try {
    return parsePayload(json.trim() || "{}");
  } catch {
    return undefined;
  }
}

function Trial({ of }: { of: TriggerTrial | null }): ReactNode {
  if (of?.task) {
    return (
      <Section title="The task" aside={of.ref && <AgentText>{`At ${of.ref}`}</AgentText>}>
        <div tabIndex={0} className="max-h-64 overflow-y-auto">
          <AgentBlock>{of.task}</AgentBlock>
        </div>
      </Section>
    );
  }
  return (
    <Notice tone="wait">
      <AgentText>{of ? `No run would start. ${of.problem}` : "This is not JSON."}</AgentText>
    </Notice>
  );
}

export function RunNow({ trigger }: { trigger: Trigger }): ReactNode {
  const [org, router, create] = [useOrg(), useRouter(), useCreate()];
  const [typed, setTyped] = useState(new Map<string, string>());
  const now = useNow(60_000);
  const members = useMemo(() => membersOf(trigger), [trigger]);
  const payload = useMemo(() => (members ? payloadOf([...typed]) : parsed(typed.get(AS_JSON) ?? "")), [members, typed]);
  const trial = useMemo(
    () => (payload === undefined ? null : planArrival(trigger, { event: "manual", payload, time: new Date(now) })),
    [trigger, payload, now],
  );
  const refusal = useRefusal("triggers:write", trigger.team_id) ?? (trigger.paused && "It is paused.");

  async function fire(): Promise<void> {
    const { run, receipt } = await create("fireTrigger", { name: trigger.name, payload });
    if (!run) throw new Error(`No run was started. ${receipt.reason}`);
    router.push(`/${org}/runs/${run.id}`);
  }

  return (
    <FormDialog
      wide
      opener={
        <Button look="primary" refusal={refusal}>
          <Play aria-hidden /> Run now
        </Button>
      }
      title={`Run ${trigger.name} now`}
      about="The run is yours, with the trigger's settings and limits."
      verb="Start the run"
      refusal={trial?.task ? null : "This payload would start no run."}
      submit={fire}
    >
      {(members ?? [AS_JSON]).map((member) => (
        <TextArea
          key={member}
          label={member || "Payload"}
          rows={member ? 2 : 6}
          hint={!member && "Paste the JSON that its sender would send."}
          value={typed.get(member) ?? ""}
          onChange={({ target }) => setTyped(new Map(typed).set(member, target.value))}
        />
      ))}
      <Trial of={trial} />
    </FormDialog>
  );
}

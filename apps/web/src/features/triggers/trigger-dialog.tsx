import type { Trigger } from "@remit/contracts";
import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button } from "../../components/button.tsx";
import { Form } from "../../components/form.tsx";
import { Modal } from "../../components/modal.tsx";
import { together, Unloaded } from "../../components/states.tsx";
import type { FormValues } from "../../lib/form-values.ts";
import { useAll, useClient } from "../../lib/queries.ts";
import { useRefusal } from "../../lib/viewer.ts";
import { Made, useOpenTrigger } from "./made.tsx";
import { settingsIn, TriggerFields } from "./trigger-fields.tsx";

function TriggerForm({ trigger, close }: { trigger?: Trigger; close: () => void }): ReactNode {
  const [client, openTrigger] = [useClient(), useOpenTrigger()];
  const choices = together({ agents: useAll("listAgents", {}), repositories: useAll("listRepositories", {}) });
  const [made, setMade] = useState<{ name: string; secret: string }>();

  async function save(values: FormValues): Promise<void> {
    const name = trigger?.name ?? values.text("name");
    const { secret } = await client.call("saveTrigger", { name, ...settingsIn(values), create_only: !trigger });
    if (secret) return setMade({ name, secret });
    close();
    if (!trigger) openTrigger(name);
  }

  if (made) return <Made {...made} done={close} />;
  if (!choices.data) return <Unloaded query={choices} />;
  return (
    <Form
      verb={trigger ? "Save trigger" : "Create trigger"}
      submit={save}
      beside={<Button onClick={close}>Go back</Button>}
    >
      <TriggerFields trigger={trigger} {...choices.data} />
    </Form>
  );
}

export function TriggerDialog({ trigger }: { trigger?: Trigger }): ReactNode {
  const [open, setOpen] = useState(false);
  const opener = (
    <Button look={trigger ? "plain" : "primary"} refusal={useRefusal("triggers:write", trigger?.team_id)}>
      {!trigger && <Plus aria-hidden />}
      {trigger ? "Edit" : "New trigger"}
    </Button>
  );
  const about = "Its runs will start in your name, for as long as you may start them yourself.";
  return (
    <Modal wide title={trigger ? `Edit ${trigger.name}` : "New trigger"} {...{ opener, about, open, setOpen }}>
      <TriggerForm trigger={trigger} close={() => setOpen(false)} />
    </Modal>
  );
}

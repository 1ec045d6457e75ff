import type { AppliedResource, Template } from "@remit/contracts";
import { type ReactNode, useState } from "react";
import { Button, DownloadLink } from "../../components/button.tsx";
import { More } from "../../components/fields.tsx";
import { Form } from "../../components/form.tsx";
import { Modal } from "../../components/modal.tsx";
import { PatchFigure } from "../../components/text-diff.tsx";
import type { FormValues } from "../../lib/form-values.ts";
import { useClient } from "../../lib/queries.ts";
import { useRefusal } from "../../lib/viewer.ts";
import { Made, useOpenTrigger } from "./made.tsx";
import { choicesIn, TemplateFields } from "./template-fields.tsx";

interface Preview {
  name: string;
  file: { name: string; content: string };
  resources: AppliedResource[];
}

function Changes({ resources }: Preview): ReactNode {
  return resources.toReversed().map(({ kind, name, change, diff }) => (
    <More key={kind} title={`${kind} ${name}${change === "created" ? "" : `, ${change}`}`} open={kind === "Trigger"}>
      <PatchFigure label={`The ${kind.toLowerCase()}'s file`} patch={diff ?? ""} />
    </More>
  ));
}

function Steps({ template, close }: { template: Template; close: () => void }): ReactNode {
  const [client, openTrigger] = [useClient(), useOpenTrigger()];
  const [preview, setPreview] = useState<Preview>();
  const [made, setMade] = useState<{ name: string; secret: string }>();

  async function rehearse(name: string, file: Preview["file"]): Promise<Preview> {
    const { resources } = await client.call("apply", { files: [file], dry_run: true });
    const taken = resources.find(({ change }) => change === "updated");
    if (taken) throw new Error(`There is another ${taken.kind.toLowerCase()} named ${name}. Choose another name.`);
    return { name, file, resources };
  }
  async function look(values: FormValues): Promise<void> {
    const { name, yaml } = await client.call("renderTemplate", { template: template.name, ...choicesIn(values) });
    setPreview(await rehearse(name, { name: `${name}.yaml`, content: yaml }));
  }
  async function create({ name, file }: Preview): Promise<void> {
    // The name may have been taken while the preview stood open.
    await rehearse(name, file);
    const secret = (await client.call("apply", { files: [file] })).resources.find((one) => one.secret)?.secret;
    if (secret) setMade({ name, secret });
    else openTrigger(name);
  }

  if (made) return <Made {...made} done={close} />;
  return (
    <>
      <div hidden={preview !== undefined}>
        <Form verb="Preview" submit={look} beside={<Button onClick={close}>Go back</Button>}>
          <TemplateFields template={template} />
        </Form>
      </div>
      {preview && (
        <Form
          verb="Create these"
          submit={() => create(preview)}
          beside={
            <Button autoFocus onClick={() => setPreview(undefined)}>
              Go back
            </Button>
          }
        >
          <Changes {...preview} />
          <DownloadLink
            name={preview.file.name}
            href={`data:application/yaml;charset=utf-8,${encodeURIComponent(preview.file.content)}`}
          >
            Download the file, for remit apply
          </DownloadLink>
        </Form>
      )}
    </>
  );
}

export function TemplateDialog({ template }: { template: Template }): ReactNode {
  const [open, setOpen] = useState(false);
  const refusals = [useRefusal("triggers:write"), useRefusal("agents:write")];
  const opener = (
    <Button aria-label={`Set up: ${template.title}`} refusal={refusals.find(Boolean)}>
      Set up
    </Button>
  );
  return (
    <Modal wide title={template.title} about={template.about} {...{ opener, open, setOpen }}>
      <Steps template={template} close={() => setOpen(false)} />
    </Modal>
  );
}

import { newAppPath } from "@remit/contracts";
import type { ReactNode } from "react";
import { Button } from "../../components/button.tsx";
import { Checkbox } from "../../components/checkbox.tsx";
import { Input, More, NameInput, TeamSelect } from "../../components/fields.tsx";
import { FormDialog } from "../../components/form-dialog.tsx";
import type { FormValues } from "../../lib/form-values.ts";
import { useOrg } from "../../lib/queries.ts";
import { useRefusal } from "../../lib/viewer.ts";

export function NewGitHubApp(): ReactNode {
  const org = useOrg();
  async function next(values: FormValues): Promise<void> {
    const host = values.optional("host");
    const wanted = {
      name: values.text("name"),
      team: values.optional("team"),
      account: values.optional("account"),
      host: host && new URL(host).origin,
      read_only: !values.checked("publishes"),
    };
    // Loaded afresh, because that page has a content policy of its own.
    location.assign(`/${org}/${newAppPath(wanted)}`);
  }

  return (
    <FormDialog
      opener={<Button refusal={useRefusal("connections:write")}>New GitHub App</Button>}
      title="New GitHub App"
      about="An App of your own, which fetches repositories, hears of pull requests and replies on them."
      verb="Next"
      submit={next}
    >
      <NameInput placeholder="e.g. github" />
      <TeamSelect permission="connections:write" />
      <Input
        label="Organisation at GitHub"
        name="account"
        pattern="[A-Za-z0-9][\w\-]*"
        placeholder="e.g. acme"
        hint="The owner of the repositories. Leave it blank for your personal account."
      />
      <Checkbox
        label={<span className="font-medium">May publish</span>}
        name="publishes"
        defaultChecked
        hint="It can then push a run's work to a new branch, when the policy allows that."
      />
      <More title="GitHub Enterprise">
        <Input
          label="Address"
          name="host"
          type="url"
          placeholder="https://github.example.com"
          hint="Where people sign in. Leave it blank for GitHub itself."
        />
      </More>
    </FormDialog>
  );
}

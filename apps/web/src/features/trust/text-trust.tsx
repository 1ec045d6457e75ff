import type { Repository } from "@remit/contracts";
import type { ReactNode } from "react";
import { Button } from "../../components/button.tsx";
import { Checkbox } from "../../components/checkbox.tsx";
import { FormDialog } from "../../components/form-dialog.tsx";
import { useClient } from "../../lib/queries.ts";
import { useRefusal } from "../../lib/viewer.ts";

export function TextTrust({ repository: { name, trusts_text } }: { repository: Repository }): ReactNode {
  const client = useClient();
  return (
    <FormDialog
      opener={
        <Button aria-label={`Trust ${name}`} refusal={useRefusal("org:manage")}>
          Trust
        </Button>
      }
      title={`Instructions in ${name}`}
      about="Hooks, MCP servers, skills and sub-agents always need a review."
      verb="Save"
      submit={(values) => client.call("trustRepositoryText", { name, trusted: values.checked("trusted") })}
    >
      <Checkbox
        label="Use CLAUDE.md and AGENTS.md on the default branch without review"
        name="trusted"
        defaultChecked={trusts_text}
        hint="Whoever can merge to that branch can then instruct your agents."
      />
    </FormDialog>
  );
}

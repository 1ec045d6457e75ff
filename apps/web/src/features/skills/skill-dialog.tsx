import type { RouteOutput } from "@remit/contracts";
import { Plus } from "lucide-react";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { Button } from "../../components/button.tsx";
import { TeamSelect, TextArea } from "../../components/fields.tsx";
import { FormDialog } from "../../components/form-dialog.tsx";
import type { FormValues } from "../../lib/form-values.ts";
import { useClient, useOrg } from "../../lib/queries.ts";
import { useRefusal } from "../../lib/viewer.ts";

const EXAMPLE = `---
name: release-notes
description: Writes release notes. Use it when asked to prepare a release.
needs:
  tools: [Read, Write]
  commands: [git log]
  hosts: []
---
Read the commits since the last tag, and group them by what a user would notice.
`;

/** Creates a skill or, given a version of one, publishes the next from it. */
export function SkillDialog({ skill }: { skill?: RouteOutput<"getSkill"> }): ReactNode {
  const [client, org, router] = [useClient(), useOrg(), useRouter()];
  async function save(values: FormValues): Promise<void> {
    const files = { ...skill?.files, "SKILL.md": values.raw("text") };
    const { name } = await client.call("saveSkill", { files, team: values.optional("team"), create_only: !skill });
    router.push(`/${org}/skills/${name}`);
  }
  return (
    <FormDialog
      wide
      opener={
        <Button look={skill ? "plain" : "primary"} refusal={useRefusal("agents:write", skill?.team_id)}>
          {!skill && <Plus aria-hidden />}
          {skill ? "Edit" : "New skill"}
        </Button>
      }
      title={skill ? `Edit ${skill.name}` : "New skill"}
      about={
        skill
          ? "Saving adds a version. Runs that have started keep theirs."
          : "For a folder with scripts, use remit skills publish."
      }
      verb={skill ? "Publish version" : "Create skill"}
      submit={save}
    >
      {!skill && <TeamSelect permission="agents:write" />}
      <TextArea
        label="SKILL.md"
        name="text"
        required
        rows={14}
        spellCheck={false}
        className="control font-mono sm:text-xs/5"
        defaultValue={skill?.files["SKILL.md"] ?? EXAMPLE}
        hint="What it needs never widens a policy. It says what a confined agent may use."
      />
    </FormDialog>
  );
}

import type { AgentDocument } from "@remit/contracts";
import type { ReactNode } from "react";
import { AgentText } from "../../components/agent-text.tsx";
import { Checkbox } from "../../components/checkbox.tsx";
import { More } from "../../components/fields.tsx";
import type { FormValues } from "../../lib/form-values.ts";
import { useAll } from "../../lib/queries.ts";

export function skillsIn(values: FormValues): Pick<AgentDocument, "skills" | "confine_to_skills"> {
  const skills = values.all("skills");
  return {
    skills: skills.length > 0 ? skills : undefined,
    confine_to_skills: values.checked("confine_to_skills") || undefined,
  };
}

export function SkillFields({ document, teamId }: { document?: AgentDocument; teamId: string | undefined }): ReactNode {
  const named = document?.skills ?? [];
  const offered = (useAll("listSkills", {}).data ?? []).filter(({ team_id }) => team_id === teamId);
  // One that is held to a version stays so.
  const references = [
    ...named,
    ...offered.map(({ name }) => name).filter((name) => !named.some((one) => one.split("@")[0] === name)),
  ];
  return (
    <More title="Skills" open={named.length > 0}>
      {references.length === 0 && <p className="text-muted">This team has none. Add one under Agents, Skills.</p>}
      {references.map((reference) => (
        <Checkbox
          key={reference}
          label={reference}
          name="skills"
          value={reference}
          defaultChecked={named.includes(reference)}
          hint={
            <AgentText>{offered.find(({ name }) => name === reference.split("@")[0])?.description ?? ""}</AgentText>
          }
        />
      ))}
      <Checkbox
        label="Confine it to its skills"
        name="confine_to_skills"
        defaultChecked={document?.confine_to_skills}
        hint="A tool, command or host that none of them declares then ends the run."
      />
    </More>
  );
}

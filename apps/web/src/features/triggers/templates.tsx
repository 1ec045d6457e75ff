import type { ReactNode } from "react";
import { Section } from "../../components/page.tsx";
import { useRead } from "../../lib/queries.ts";
import { TypeBadge } from "./badges.tsx";
import { TemplateDialog } from "./template-dialog.tsx";

export function Templates(): ReactNode {
  const templates = useRead("listTemplates", {}).data?.items;
  if (!templates) return null;
  return (
    <Section title="Templates" aside="An agent, a policy and a trigger in one step">
      <ul className="grid grid-cols-1 gap-3 sm:grid-cols-2 xl:grid-cols-4">
        {templates.map((template) => (
          <li key={template.name} className="card flex flex-col items-start gap-2 p-4">
            <TypeBadge type={template.type} />
            <h3 className="font-semibold">{template.title}</h3>
            <p className="flex-1 text-muted">{template.about}</p>
            <TemplateDialog template={template} />
          </li>
        ))}
      </ul>
    </Section>
  );
}

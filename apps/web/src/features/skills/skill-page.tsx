"use client";

import type { RouteOutput } from "@remit/contracts";
import { useParams } from "next/navigation";
import { parseAsInteger, useQueryState } from "nuqs";
import type { ReactNode } from "react";
import { AgentBlock, AgentText } from "../../components/agent-text.tsx";
import { SelectFilter } from "../../components/filters.tsx";
import { Facts, Page, Section } from "../../components/page.tsx";
import { Loaded } from "../../components/states.tsx";
import { Ago } from "../../components/time.tsx";
import { useAll, useRead } from "../../lib/queries.ts";
import { SkillDialog } from "./skill-dialog.tsx";

function Version({ skill }: { skill: RouteOutput<"getSkill"> }): ReactNode {
  const { name, description, needs, files, digest, published_at, published_by } = skill;
  const agents = useAll("listAgents", {}).data ?? [];
  const users = agents.filter(({ document }) => document.skills?.some((one) => one.split("@")[0] === name));
  const needed = (patterns: string[]): ReactNode => <AgentText>{patterns.join(", ") || "None"}</AgentText>;
  const { "SKILL.md": main = "", ...others } = files;
  return (
    <div className="card space-y-5 p-4">
      <Facts
        facts={{
          Description: <AgentText>{description}</AgentText>,
          Tools: needed(needs.tools),
          Commands: needed(needs.commands),
          Hosts: needed(needs.hosts),
          "Used by": users.map((agent) => agent.name).join(", ") || "No agent yet. Add it when you edit one.",
          Published: (
            <>
              <Ago at={published_at} /> by {published_by?.name ?? "Remit"}
            </>
          ),
          Digest: <code className="text-xs">{digest}</code>,
        }}
      />
      {Object.entries({ "SKILL.md": main, ...others }).map(([path, text]) => (
        <Section key={path} title="File" aside={<AgentText>{path}</AgentText>}>
          <AgentBlock>{text}</AgentBlock>
        </Section>
      ))}
    </div>
  );
}

export function SkillPage(): ReactNode {
  const { name } = useParams<{ name: string }>();
  const [wanted, setWanted] = useQueryState("version", parseAsInteger);
  const query = useRead("getSkill", { name, version: wanted ?? undefined });
  const skill = query.data;
  const actions = skill && (
    <div className="flex gap-2">
      <SelectFilter label="Version" value={String(skill.version)} onChange={(to) => setWanted(Number(to))}>
        {Array.from({ length: skill.newest_version }, (_, older) => skill.newest_version - older).map((version) => (
          <option key={version} value={version}>
            Version {version}
          </option>
        ))}
      </SelectFilter>
      <SkillDialog skill={skill} />
    </div>
  );
  return (
    <Page title={name} about="Skill" actions={actions}>
      <Loaded query={query}>{(shown) => <Version skill={shown} />}</Loaded>
    </Page>
  );
}

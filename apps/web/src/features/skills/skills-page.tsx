"use client";

import type { Skill } from "@remit/contracts";
import { BookOpen } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { AgentText } from "../../components/agent-text.tsx";
import { Badge } from "../../components/badge.tsx";
import { Page } from "../../components/page.tsx";
import { Empty, Loaded } from "../../components/states.tsx";
import { TeamBadge } from "../../components/team-badge.tsx";
import { VirtualList } from "../../components/virtual-list.tsx";
import { useAll, useOrg } from "../../lib/queries.ts";
import { SkillDialog } from "./skill-dialog.tsx";

function SkillRow({ skill: { name, version, description, team_id } }: { skill: Skill }): ReactNode {
  return (
    <Link href={`/${useOrg()}/skills/${name}`} className="row block">
      <span className="flex flex-wrap items-center gap-x-2 font-medium">
        <span className="truncate">{name}</span> <Badge>v{version}</Badge> <TeamBadge id={team_id} />
      </span>
      <span className="block truncate text-xs text-muted">
        <AgentText>{description}</AgentText>
      </span>
    </Link>
  );
}

export function SkillsPage(): ReactNode {
  return (
    <Page fill title="Skills" about="Know-how that an agent reads when a task calls for it." actions={<SkillDialog />}>
      <div className="card flex min-h-0 flex-1 flex-col overflow-hidden">
        <Loaded query={useAll("listSkills", {})}>
          {(skills) =>
            skills.length === 0 ? (
              <Empty icon={BookOpen} title="No skills yet">
                Write one in the SKILL.md format, and then add it to an agent.
              </Empty>
            ) : (
              <VirtualList label="Skills" items={skills} keyOf={({ id }) => id} rowHeight={56}>
                {(skill) => <SkillRow skill={skill} />}
              </VirtualList>
            )
          }
        </Loaded>
      </div>
    </Page>
  );
}

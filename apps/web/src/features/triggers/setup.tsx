import { type Trigger, USUAL_RUNS_PER_HOUR } from "@remit/contracts";
import { sourceOf } from "@remit/core";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { AgentBlock, AgentText } from "../../components/agent-text.tsx";
import { Confirm } from "../../components/confirm.tsx";
import { OrgLink } from "../../components/org-link.tsx";
import { Facts, Section } from "../../components/page.tsx";
import { useClient, useOrg } from "../../lib/queries.ts";
import { useRefusal } from "../../lib/viewer.ts";
import { Credential } from "./credential.tsx";
import { GitHubSource } from "./github-fields.tsx";
import { NextTimes } from "./schedule.tsx";

const OVERLAPS = {
  allow: "A new run starts beside an earlier one",
  skip: "A new run is skipped while an earlier one is live",
  replace: "A new run replaces an earlier one",
};

const code = (text: string | undefined): ReactNode =>
  text && (
    <code className="text-xs">
      <AgentText>{text}</AgentText>
    </code>
  );

function Source({ trigger }: { trigger: Trigger }): ReactNode {
  const { type, schedule, paused, cron, missed, when, url } = trigger;
  return (
    <Section title="What starts it">
      <p className="font-medium wrap-anywhere">{sourceOf(trigger)}</p>
      <Facts
        facts={{
          Cron: code(cron),
          Next: schedule && paused && "None while it is paused",
          "After downtime": schedule && (missed === "catch_up" ? "It catches up once" : "It skips what was missed"),
          "Only when": code(when),
        }}
      />
      {schedule && !paused && (
        <div className="space-y-1">
          <p className="font-medium">Next</p>
          <NextTimes of={schedule} />
        </div>
      )}
      {url && <Credential trigger={trigger} />}
      {type === "github" && <GitHubSource trigger={trigger} />}
    </Section>
  );
}

function Archive({ trigger: { name, team_id } }: { trigger: Trigger }): ReactNode {
  const [org, router, client] = [useOrg(), useRouter(), useClient()];
  return (
    <Confirm
      label="Archive"
      subject={name}
      refusal={useRefusal("triggers:write", team_id)}
      title={`Archive ${name}?`}
      about="It starts no more runs, and its token or secret stops working. Its runs stay. Applying its file brings it back."
      verb="Archive trigger"
      submit={() => client.call("archiveTrigger", { name }).then(() => router.push(`/${org}/triggers`))}
    />
  );
}

export function Setup({ trigger }: { trigger: Trigger }): ReactNode {
  const { agent, owner, schedule, budget = {}, overlap = "allow", runs_per_hour } = trigger;
  const most = runs_per_hour ?? (schedule ? null : USUAL_RUNS_PER_HOUR);
  return (
    <div className="grid grid-cols-1 items-start gap-x-8 gap-y-6 p-4 lg:grid-cols-2">
      <Source trigger={trigger} />
      <Section title="What it starts">
        <Facts
          facts={{
            Agent: <OrgLink to={`agents/${agent}`}>{agent}</OrgLink>,
            Repository: trigger.repository,
            Ref: code(trigger.ref),
            Owner: `${owner.name}${owner.active ? "" : ", who has been removed"}`,
            Oversight: trigger.autonomous ? "Autonomous" : "Waits for approvals",
            Trust: trigger.tier === "untrusted" ? "Untrusted" : trigger.untrusted && "Its runs start tainted",
            Overlap: OVERLAPS[overlap],
            "Runs an hour": most && `At most ${most}`,
            Budget: code(
              Object.entries(budget)
                .map(([name, limit]) => `${name}: ${limit}`)
                .join(", "),
            ),
            Publishing: trigger.publish && "When it completes, if the policy allows",
          }}
        />
        <div className="space-y-1">
          <p className="font-medium">Task</p>
          <AgentBlock>{trigger.task}</AgentBlock>
        </div>
      </Section>
      <div>
        <Archive trigger={trigger} />
      </div>
    </div>
  );
}

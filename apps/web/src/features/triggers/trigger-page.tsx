"use client";

import type { Trigger } from "@remit/contracts";
import { useParams } from "next/navigation";
import { parseAsStringLiteral, useQueryState } from "nuqs";
import type { ReactNode } from "react";
import { Button } from "../../components/button.tsx";
import { ErrorNotice, Notice } from "../../components/notice.tsx";
import { Page } from "../../components/page.tsx";
import { Unloaded } from "../../components/states.tsx";
import { Tabs } from "../../components/tabs.tsx";
import { formatDay } from "../../lib/format.ts";
import { SLOW_REFRESH_MS, useChange, useClient, useRead } from "../../lib/queries.ts";
import { useRefusal } from "../../lib/viewer.ts";
import { LatestProblem, Replies } from "../github/replies.tsx";
import { TriggerBadges } from "./badges.tsx";
import { Receipts } from "./receipts.tsx";
import { RunNow } from "./run-now.tsx";
import { Setup } from "./setup.tsx";
import { TriggerDialog } from "./trigger-dialog.tsx";

const TABS = { received: "Received", setup: "Set-up" };
const GITHUB_TABS = { received: "Received", replies: "Replies", setup: "Set-up" };
const TAB = parseAsStringLiteral(["received", "replies", "setup"]).withDefault("received");

function Paused({ trigger: { paused, type } }: { trigger: Trigger }): ReactNode {
  if (!paused) return null;
  const left = paused.cause === "owner_removed";
  return (
    <Notice tone="wait">
      Paused on {formatDay(paused.at)}
      {left && ", when its owner was removed"}
      {paused.cause === "incident" && ", as the fix for an incident"}. Whoever resumes it becomes its owner.
      {left && type === "webhook" && " They may know its signing secret, so replace that first."}
    </Notice>
  );
}

function Body({ trigger }: { trigger: Trigger }): ReactNode {
  const { name, type, paused, team_id } = trigger;
  const client = useClient();
  const [tab, setTab] = useQueryState("tab", TAB);
  const toggle = useChange(() => client.call(paused ? "resumeTrigger" : "pauseTrigger", { name }));
  return (
    <Page
      fill
      title={name}
      about={
        <span className="flex flex-wrap items-center gap-x-2 gap-y-1">
          <TriggerBadges of={trigger} />
          {trigger.description}
        </span>
      }
      actions={
        <div className="flex gap-2">
          <Button
            refusal={useRefusal("triggers:write", team_id)}
            inactive={toggle.isPending}
            onClick={() => toggle.mutate()}
          >
            {paused ? "Resume" : "Pause"}
          </Button>
          <TriggerDialog trigger={trigger} />
          {type !== "github" && <RunNow trigger={trigger} />}
        </div>
      }
    >
      <ErrorNotice error={toggle.error} />
      <Paused trigger={trigger} />
      {type === "github" && tab !== "replies" && <LatestProblem trigger={trigger} />}
      <div className="flex min-h-0 flex-1 flex-col max-md:min-h-128 max-md:pb-4">
        <Tabs<string>
          label="Trigger"
          tabs={type === "github" ? GITHUB_TABS : TABS}
          current={tab}
          onChange={(key) => setTab(TAB.parse(key))}
        >
          {tab === "received" && <Receipts trigger={trigger} openSetup={() => setTab("setup")} />}
          {tab === "replies" && <Replies trigger={trigger} />}
          {tab === "setup" && <Setup trigger={trigger} />}
        </Tabs>
      </div>
    </Page>
  );
}

export function TriggerPage(): ReactNode {
  const { name } = useParams<{ name: string }>();
  const query = useRead(
    "getTrigger",
    { name },
    { refetchInterval: ({ state }) => state.data !== undefined && SLOW_REFRESH_MS },
  );
  if (query.data) return <Body trigger={query.data} />;
  return (
    <Page title={name} about="Trigger">
      <Unloaded query={query} />
    </Page>
  );
}

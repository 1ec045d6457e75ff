"use client";

import type { Webhook } from "@remit/contracts";
import { useParams } from "next/navigation";
import { parseAsString, parseAsStringLiteral, useQueryStates } from "nuqs";
import type { ReactNode } from "react";
import { Button } from "../../components/button.tsx";
import { ErrorNotice } from "../../components/notice.tsx";
import { ManagedBadge } from "../../components/origin.tsx";
import { Page } from "../../components/page.tsx";
import { Unloaded } from "../../components/states.tsx";
import { Tabs } from "../../components/tabs.tsx";
import { REFRESH_MS, useChange, useClient, useRead } from "../../lib/queries.ts";
import { useRefusal } from "../../lib/viewer.ts";
import { DeliveriesTab } from "./deliveries-tab.tsx";
import { StatusBadge } from "./parts.tsx";
import { SettingsTab } from "./settings-tab.tsx";
import { PauseOrResume, Standing } from "./standing.tsx";

const TABS = { deliveries: "Deliveries", settings: "Settings" };
const PLACE = {
  tab: parseAsStringLiteral(["deliveries", "settings"]).withDefault("deliveries"),
  delivery: parseAsString,
};

function Endpoint({ webhook }: { webhook: Webhook }): ReactNode {
  const { name, status, url, managed_by } = webhook;
  const [client, refusal] = [useClient(), useRefusal("webhooks:manage")];
  const [{ tab }, go] = useQueryStates(PLACE);
  const test = useChange(async () => go({ tab: null, delivery: (await client.call("testWebhook", { name })).id }));
  const about = (
    <span className="flex flex-wrap items-center gap-x-2 gap-y-1">
      <StatusBadge status={status} /> <ManagedBadge by={managed_by} />{" "}
      <code className="text-xs max-sm:hidden">{url}</code>
    </span>
  );
  const actions = (
    <div className="flex shrink-0 gap-2">
      <Button refusal={refusal} inactive={test.isPending} onClick={() => test.mutate()}>
        {test.isPending ? "Sending…" : "Send a test"}
      </Button>
      <PauseOrResume webhook={webhook} />
    </div>
  );
  return (
    <Page title={name} about={about} actions={actions} fill>
      <ErrorNotice error={test.error} />
      <Standing webhook={webhook} />
      <div className="flex min-h-0 flex-1 flex-col max-md:min-h-128 max-md:pb-4">
        <Tabs label="Webhook" tabs={TABS} current={tab} onChange={(key) => go({ tab: key })}>
          {tab === "deliveries" ? <DeliveriesTab webhook={webhook} /> : <SettingsTab webhook={webhook} />}
        </Tabs>
      </div>
    </Page>
  );
}

export function WebhookPage(): ReactNode {
  const { name } = useParams<{ name: string }>();
  const webhook = useRead(
    "getWebhook",
    { name },
    { refetchInterval: ({ state }) => state.data !== undefined && REFRESH_MS },
  );
  if (webhook.data) return <Endpoint webhook={webhook.data} />;
  return (
    <Page title="Webhook">
      <Unloaded query={webhook} />
    </Page>
  );
}

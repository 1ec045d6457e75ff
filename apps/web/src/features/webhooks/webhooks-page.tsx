"use client";

import type { AppliedResource, Webhook } from "@remit/contracts";
import { Plus, Webhook as WebhookIcon } from "lucide-react";
import Link from "next/link";
import { type ReactNode, useState } from "react";
import { Badge } from "../../components/badge.tsx";
import { Button } from "../../components/button.tsx";
import { ManagedBadge } from "../../components/origin.tsx";
import { Page } from "../../components/page.tsx";
import { Empty, Loaded } from "../../components/states.tsx";
import { Ago } from "../../components/time.tsx";
import { formatCount } from "../../lib/format.ts";
import { SLOW_REFRESH_MS, useOrg, usePaged } from "../../lib/queries.ts";
import { useRefusal } from "../../lib/viewer.ts";
import { FreshSecret, StatusBadge } from "./parts.tsx";
import { WebhookDialog } from "./webhook-dialog.tsx";

function WebhookRow({ webhook }: { webhook: Webhook }): ReactNode {
  const { name, status, format, url, events, pending, failed, last_delivered_at: last, owner } = webhook;
  const undelivered = Object.entries({ pending, failed }).filter(([, count]) => count > 0);
  return (
    <li>
      <Link href={`/${useOrg()}/settings/webhooks/${name}`} prefetch={false} className="row block space-y-0.5 py-2.5">
        <span className="flex flex-wrap items-center gap-x-2 gap-y-1">
          <span className="font-medium wrap-anywhere">{name}</span> <StatusBadge status={status} />{" "}
          {format === "slack" && <Badge>Slack</Badge>} <ManagedBadge by={webhook.managed_by} />{" "}
          {!owner.active && <Badge tone="bad">Needs a new owner</Badge>}
          <span className="text-xs text-muted sm:ml-auto">
            {undelivered.map(([word, count]) => `${formatCount(count)} ${word} · `)}
            {last ? "Last delivered " : "Nothing delivered yet"}
            {last && <Ago at={last} />}
          </span>
        </span>
        <span className="block truncate text-xs text-muted">
          <code>{url}</code> · {events.includes("*") ? "Every event" : events.join(", ")}
        </span>
      </Link>
    </li>
  );
}

export function WebhooksPage(): ReactNode {
  const webhooks = usePaged("listWebhooks", {}, SLOW_REFRESH_MS);
  const [fresh, setFresh] = useState<AppliedResource>();
  const opener = (
    <Button look="primary" refusal={useRefusal("webhooks:manage")}>
      <Plus aria-hidden /> New webhook
    </Button>
  );
  return (
    <Page
      title="Webhooks"
      about="Tell your own systems, or a Slack channel, what happens here."
      actions={<WebhookDialog opener={opener} saved={setFresh} />}
    >
      {fresh?.secret && <FreshSecret key={fresh.secret} name={fresh.name} secret={fresh.secret} />}
      <div className="card overflow-hidden">
        <Loaded query={webhooks}>
          {(items) =>
            items.length === 0 ? (
              <Empty icon={WebhookIcon} title="No webhooks">
                Add one to hear when a run ends, an approval waits or a cap is nearly spent. Each event is signed, and
                is tried again if it does not arrive.
              </Empty>
            ) : (
              <ul className="divide-y">
                {items.map((webhook) => (
                  <WebhookRow key={webhook.id} webhook={webhook} />
                ))}
              </ul>
            )
          }
        </Loaded>
      </div>
    </Page>
  );
}

import type { Connection, GitHubApp } from "@remit/contracts";
import type { ReactNode } from "react";
import { NewTabLink } from "../../components/button.tsx";
import { CopyField } from "../../components/copy.tsx";
import { Notice } from "../../components/notice.tsx";
import { OrgLink } from "../../components/org-link.tsx";
import { Facts } from "../../components/page.tsx";
import { Panel } from "../../components/panel.tsx";
import { Loaded } from "../../components/states.tsx";
import { Ago } from "../../components/time.tsx";
import { plural } from "../../lib/format.ts";
import { SLOW_REFRESH_MS, useRead } from "../../lib/queries.ts";

/** What keeps an App's events from reaching its triggers, if anything does. */
export function AppNotices({ app }: { app: GitHubApp }): ReactNode {
  const { has_webhook_secret, last_event_at, rate_limited_until: until, waiting_events } = app;
  const waiting = waiting_events > 0 && `${plural(waiting_events, "event")} not yet handled.`;
  if (!has_webhook_secret) {
    return <Notice>For triggers, give the App a webhook at GitHub, and its secret to this connection.</Notice>;
  }
  if (until) {
    const time = new Date(until).toLocaleTimeString([], { timeStyle: "short" });
    return (
      <Notice tone="wait">
        GitHub's rate limit holds its events and replies until {time}. {waiting}
      </Notice>
    );
  }
  if (!last_event_at)
    return <Notice tone="wait">No event has arrived yet. Install the App on your repositories.</Notice>;
  return waiting && <Notice>{waiting}</Notice>;
}

export function AppPanel({ connection: { name } }: { connection: Connection }): ReactNode {
  const query = useRead("getGitHubApp", { name }, { refetchInterval: SLOW_REFRESH_MS });
  const install = query.data?.install_url;
  return (
    <Panel
      title="Events"
      about={
        <>
          To start runs from what the App hears, add a GitHub trigger under <OrgLink to="triggers">Triggers</OrgLink>.
        </>
      }
      actions={install && <NewTabLink href={install}>Install on repositories</NewTabLink>}
    >
      <Loaded query={query}>
        {(app) => (
          <>
            <AppNotices app={app} />
            {(app.mention ?? app.last_event_at) && (
              <Facts
                facts={{
                  Mention: app.mention && <code className="font-mono text-xs">{app.mention}</code>,
                  "Last event": app.last_event_at && <Ago at={app.last_event_at} />,
                }}
              />
            )}
            <CopyField label="Webhook address">{app.webhook_url}</CopyField>
          </>
        )}
      </Loaded>
    </Panel>
  );
}

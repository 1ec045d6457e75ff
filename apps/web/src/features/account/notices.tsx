import { can } from "@remit/core";
import type { ReactNode } from "react";
import { Badge } from "../../components/badge.tsx";
import { Button } from "../../components/button.tsx";
import { ErrorNotice } from "../../components/notice.tsx";
import { Panel, Row, Rows } from "../../components/panel.tsx";
import { Loaded } from "../../components/states.tsx";
import { useChange, useClient, useRead } from "../../lib/queries.ts";
import { useRefusal, useViewer } from "../../lib/viewer.ts";

export function Notices(): ReactNode {
  const [client, { member, organisation }, refusal] = [useClient(), useViewer(), useRefusal("approvals:decide")];
  const decides = can(member.grants, "approvals:decide");
  const settings = useRead("getNotices", {}, { enabled: decides });
  const change = useChange((approval_mail: boolean) => client.call("setNotices", { approval_mail }));
  if (!decides) return null;
  return (
    <Panel title={`Mail from ${organisation.name}`}>
      <ErrorNotice error={change.error} />
      <Loaded query={settings}>
        {({ approval_mail: on, mail_available: available }) => (
          <Rows>
            {[
              <Row
                key="approvals"
                title="Approvals that you may decide"
                badges={available && <Badge tone={on ? "good" : "plain"}>{on ? "On" : "Off"}</Badge>}
                detail={
                  available
                    ? `Sent to ${member.email}, at most five an hour for one run.`
                    : "None is sent, because the operator has set up no mail server."
                }
                actions={
                  <Button refusal={refusal} inactive={change.isPending} onClick={() => change.mutate(!on)}>
                    {on ? "Turn off" : "Turn on"}
                  </Button>
                }
              />,
            ]}
          </Rows>
        )}
      </Loaded>
    </Panel>
  );
}

import type { Member, OwnedThing } from "@remit/contracts";
import Link from "next/link";
import type { ReactNode } from "react";
import { Checkbox } from "../../components/checkbox.tsx";
import { Select } from "../../components/fields.tsx";
import { Form } from "../../components/form.tsx";
import { Notice } from "../../components/notice.tsx";
import { Panel } from "../../components/panel.tsx";
import { Loaded } from "../../components/states.tsx";
import type { FormValues } from "../../lib/form-values.ts";
import { useAll, useClient, useOrg, useRead } from "../../lib/queries.ts";
import { useRefusal, useViewer } from "../../lib/viewer.ts";

const KINDS: Record<OwnedThing["kind"], string> = {
  Agent: "Agent",
  Connection: "Connection",
  Repository: "Repository",
  Skill: "Skill",
  Trigger: "Trigger",
  Webhook: "Webhook",
  ServiceToken: "Service token",
  ScimToken: "SCIM token",
};

function Reassign({ member, things }: { member: Member; things: OwnedThing[] }): ReactNode {
  const [client, viewer, refusal] = [useClient(), useViewer(), useRefusal("members:manage")];
  const heirs = useAll("listMembers", { state: "active" }).data?.filter(({ id }) => id !== member.id);
  async function reassign(values: FormValues): Promise<void> {
    const ids = values.all("thing");
    if (ids.length === 0) throw new Error("Choose at least one thing to reassign.");
    await client.call("reassignOwned", { member_id: member.id, to: values.text("to"), ids });
  }
  const checks = things.map(({ id, kind, name }) => (
    <Checkbox key={id} name="thing" value={id} label={name} hint={KINDS[kind]} defaultChecked />
  ));
  return (
    <Form
      verb="Reassign"
      look={member.active ? "plain" : "primary"}
      refusal={refusal ?? (heirs?.length ? null : "There is nobody else to take these.")}
      submit={reassign}
    >
      <div className="grid gap-2.5 sm:grid-cols-3">{checks}</div>
      {heirs?.[0] && (
        <Select label="New owner" name="to" defaultValue={viewer.member.id}>
          {heirs.map(({ id, name, email }) => (
            <option key={id} value={id}>
              {name} ({email})
            </option>
          ))}
        </Select>
      )}
    </Form>
  );
}

function Things({ member, items }: { member: Member; items: OwnedThing[] }): ReactNode {
  const org = useOrg();
  const { scim = [], others = [] } = Object.groupBy(items, ({ kind }) => (kind === "ScimToken" ? "scim" : "others"));
  return (
    <div className="grid gap-4">
      {items.length === 0 && <Notice>Nothing is left to reassign.</Notice>}
      {others.length > 0 && <Reassign member={member} things={others} />}
      {scim.map(({ id, name }) => (
        <Notice key={id} tone={member.active ? undefined : "wait"}>
          They made the SCIM token <span className="font-semibold">{name}</span>, which outlasts them. To replace it,
          make a new one under{" "}
          <Link href={`/${org}/settings/sso`} prefetch={false} className="underline underline-offset-2">
            Single sign-on
          </Link>
          , give that to the provider, and revoke this one.
        </Notice>
      ))}
    </div>
  );
}

export function Owned({ member }: { member: Member }): ReactNode {
  const owned = useRead("listOwned", { member_id: member.id });
  if (member.active && !owned.data?.items.length) return null;
  const about = member.active
    ? "They answer for these."
    : "These want a new owner. Triggers and webhooks are paused, and the rest keep working.";
  return (
    <Panel title="What they own" about={about}>
      <Loaded query={owned}>{({ items }) => <Things member={member} items={items} />}</Loaded>
    </Panel>
  );
}

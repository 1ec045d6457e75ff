import type { Agent } from "@remit/contracts";
import type { ReactNode } from "react";
import { Checkbox } from "../../components/checkbox.tsx";
import { useAll } from "../../lib/queries.ts";
import { useViewer } from "../../lib/viewer.ts";

/** The viewer's personal connections that this agent's runs can take. */
export function OwnConnections({ agent }: { agent: Agent }): ReactNode {
  const { id } = useViewer().member;
  const own = (useAll("listConnections", {}).data ?? []).filter(
    ({ person, type, status }) =>
      person?.id === id &&
      status === "ready" &&
      (type === "git" || type === "github" || agent.document.personal_connections),
  );
  if (own.length === 0) return null;
  return (
    <fieldset className="min-w-0 space-y-2">
      <legend className="mb-1 font-medium">Also use your own connections</legend>
      {own.map(({ name, type, base_url }) => (
        <Checkbox key={name} label={name} hint={`${type}, at ${base_url}`} name="connections" value={name} />
      ))}
    </fieldset>
  );
}

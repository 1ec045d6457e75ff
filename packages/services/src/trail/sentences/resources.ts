import { STOP_MEANING } from "@remit/contracts";
import { formatUsd } from "@remit/core";
import { count } from "@remit/core/report";
import { list, type Of, type Sentences } from "./parts.ts";

const capped = ({ scope, id }: { scope: string; id: string }, of: Of): string =>
  scope === "team" || scope === "agent" ? `the ${scope} ${of(id)}` : "the organisation";

const resource = ({ kind, name }: { kind: string; name: string }): string =>
  `the ${kind.replace(/\B[A-Z]/g, " $&").toLowerCase()} ${name}`;

export const RESOURCE_SENTENCES = {
  "resource.shared": (p, of) => `Shared ${resource(p)} with ${list(p.team_ids.map(of), "no other team")}`,
  "resource.reassigned": (p, of) => `Reassigned ${resource(p)} from ${of(p.from)} to ${of(p.to)}`,
  "policy.published": (p) => `Published version ${p.version} of the policy ${p.name}`,
  "agent.published": (p) => `Published version ${p.version} of the agent ${p.name}`,
  "connection.saved": (p) =>
    `Saved the ${p.personal ? "personal " : ""}connection ${p.name} to ${p.base_url}${p.secret_changed ? ", with a new secret" : ""}`,
  "connection.tested": (p) => `Tested the connection ${p.name}, which ${p.ok ? "worked" : "failed"}`,
  "connection.authorised": (p) => `Authorised the connection ${p.name} at ${p.issuer}`,
  "connection.authorisation_lost": (p) => `Found that the authorisation of the connection ${p.name} had ended`,
  "connection.stale": (p) =>
    `Found that the connection ${p.name} has had the same secret since ${p.secret_set_at.slice(0, 10)}`,
  "connection.revoked": (p) => `Revoked the connection ${p.name}`,
  "connection.reinstated": (p) => `Reinstated the connection ${p.name}`,
  "connection.tools_changed": (p) => `Found that the server of the connection ${p.name} has changed its tools`,
  "connection.tools_accepted": (p) => `Accepted ${count(p.tools, "tool")} of the connection ${p.name}`,
  "repository.saved": (p) =>
    `Saved the repository ${p.name}${p.url ? ` at ${p.url}` : ""}${p.connection ? `, with the connection ${p.connection}` : ""}`,
  "workspace.review_needed": (p) =>
    `Found the new agent configuration ${p.digest.slice(0, 12)} in the repository ${p.repository}`,
  "workspace.approved": (p) =>
    `Approved the agent configuration ${p.digest.slice(0, 12)} of the repository ${p.repository}`,
  "workspace.rejected": (p) =>
    `Rejected the agent configuration ${p.digest.slice(0, 12)} of the repository ${p.repository}`,
  "workspace.text_trust_changed": (p) =>
    `${p.trusted ? "Trusted" : "Stopped trusting"} the instruction text on the default branch of the repository ${p.repository}`,
  "skill.published": (p) => `Published version ${p.version} of the skill ${p.name}`,
  "trigger.saved": (p) =>
    `Saved the ${p.type} trigger ${p.name} for the agent ${p.agent}${p.secret_changed ? ", with a new secret" : ""}`,
  "trigger.paused": (p) =>
    `Paused the trigger ${p.name}${p.cause === "owner_removed" ? ", since its owner was removed" : ""}`,
  "trigger.resumed": (p) => `Resumed the trigger ${p.name}`,
  "trigger.credential_issued": (p) => `Gave the trigger ${p.name} a new ${p.expires_at ? "token" : "signing secret"}`,
  "trigger.token_revoked": (p) => `Revoked the token of the trigger ${p.name}, since its holder was removed`,
  "webhook.saved": (p) =>
    `Saved the webhook ${p.name}, which sends ${list(p.events)} to ${p.destination}${p.secret_changed ? ", with a new secret" : ""}`,
  "webhook.secret_rotated": (p) =>
    `Rotated the secret of the webhook ${p.name}, with an overlap of ${count(p.overlap_hours, "hour")}`,
  "webhook.paused": (p) =>
    `Paused the webhook ${p.name}${p.cause === "person" ? "" : `, because ${STOP_MEANING[p.cause]}`}`,
  "webhook.disabled": (p) => `Disabled the webhook ${p.name}, because ${STOP_MEANING[p.cause]}`,
  "webhook.resumed": (p) =>
    `Resumed the webhook ${p.name}${p.skipped > 0 ? `, skipping ${count(p.skipped, "event")}` : ""}`,
  "webhook.resent": (p) => `Sent ${count(p.deliveries, "event")} to the webhook ${p.name} again`,
  "webhook.deleted": (p) => `Deleted the webhook ${p.name}`,
  "resource.archived": (p) => `Archived ${resource(p)}`,
  "resource.restored": (p) => `Restored ${resource(p)}`,
  "cap.set": (p, of) =>
    p.limit_nano_usd === null
      ? `Removed the monthly cap of ${capped(p, of)}`
      : `Capped ${capped(p, of)} at ${formatUsd(p.limit_nano_usd)} a month`,
  "cap.warning": (p, of) =>
    `Warned that ${capped(p, of)} has spent ${formatUsd(p.spent_nano_usd)} of its ${formatUsd(p.limit_nano_usd)} cap`,
} satisfies Partial<Sentences>;

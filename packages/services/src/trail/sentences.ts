import { type ErasedEvent, EVERYONE, type Grant, type OrgEvent, STOP_MEANING } from "@remit/contracts";
import { formatUsd } from "@remit/core";
import { CHECK_SENTENCES } from "./check-sentences.ts";
import { INCIDENT_SENTENCES } from "./incident-sentences.ts";
import type { Names } from "./names.ts";
import { plural } from "./plural.ts";

type Of = Names["of"];
type Sentences = { [Event in OrgEvent as Event["type"]]: (payload: Event["payload"], of: Of) => string };

const words = (name: string): string => name.replaceAll("_", " ");
const factor = (kind: string): string => (kind === "totp" ? "authenticator app" : words(kind));

function list(items: string[], none = "nothing"): string {
  const rest = items.length > 10 ? ` and ${items.length - 10} more` : "";
  return items.slice(0, 10).join(", ") + rest || none;
}

function role({ role, team_id, via }: Grant, of: Of): string {
  const through =
    via === undefined ? "" : via === EVERYONE ? ", as everyone from the provider" : `, through the group ${via}`;
  return `${role} on ${team_id ? `the team ${of(team_id)}` : "the organisation"}${through}`;
}

const roles = (grants: Grant[], of: Of): string =>
  list(
    grants.map((grant) => role(grant, of)),
    "no role",
  );
const capped = ({ scope, id }: { scope: string; id: string }, of: Of): string =>
  scope === "team" || scope === "agent" ? `the ${scope} ${of(id)}` : "the organisation";
function reach(
  { run_id, repository_id }: { run_id?: string | null; repository_id?: string | null; of?: string },
  of: Of,
): string {
  if (run_id) return `the run ${run_id}`;
  return repository_id ? `the repository ${of(repository_id)}` : "the whole organisation";
}

const resource = ({ kind, name }: { kind: string; name: string }): string =>
  `the ${kind.replace(/\B[A-Z]/g, " $&").toLowerCase()} ${name}`;

const VERDICTS = { allow: "allowed that", ask: "asked for a person", deny: "denied that" };

const SENTENCES: Sentences = {
  "org.created": (p) => `Created the organisation ${p.slug}`,
  "org.settings_changed": (p) =>
    `Changed the settings: ${p.name === undefined ? "" : `the name is ${p.name}, `}new repositories are ` +
    `${p.allow_new_repositories ? "allowed" : "forbidden"}, and the baseline policy is ${p.baseline_policy ?? "none"}`,
  "org.limits_changed": (p) =>
    `Set the limits to ${p.concurrent_runs ?? "unlimited"} runs at once, ${p.requests_per_minute ?? "unlimited"} ` +
    `requests a minute and ${p.storage_mb === null ? "unlimited" : `${p.storage_mb} MiB of`} storage`,
  "org.closed": () => "Closed the organisation",
  "org.reopened": () => "Reopened the organisation",
  "team.created": (p) => `Created the team ${p.slug}`,
  "team.renamed": (p, of) => `Renamed the team ${of(p.id)} to ${p.name}`,
  "team.deleted": (p) => `Deleted the team ${p.slug}`,
  "member.added": (p, of) => `Added ${of(p.id)}, with ${roles(p.grants, of)}`,
  "member.changed": (p, of) => `Changed ${list(p.fields)} for ${of(p.id)}`,
  "member.role_granted": (p, of) => `Gave ${of(p.id)} the role ${role(p.grant, of)}`,
  "member.role_revoked": (p, of) => `Took from ${of(p.id)} the role ${role(p.grant, of)}`,
  "member.removed": (p, of) =>
    `Removed ${of(p.id)}, with ${plural(p.revoked_tokens, "token")}, ${plural(p.cancelled_runs, "live run")} and ` +
    plural(p.voided_votes, "pending vote"),
  "member.restored": (p, of) => `Restored ${of(p.id)}`,
  "member.sign_in_reset": (p, of) => `Reset the single sign-on of ${of(p.id)}`,
  "member.sso_linked": (p, of) => `Tied ${of(p.id)} to the identity ${p.subject} at ${p.issuer}`,
  "member.signed_in": (p) => `Signed in by ${words(p.method)}`,
  "member.sign_in_refused": (p, of) =>
    `A sign-in by ${words(p.method)}${p.member_id ? ` as ${of(p.member_id)}` : ""} was refused`,
  "member.signed_out": (p) => (p.sessions === 1 ? "Signed out" : `Ended ${plural(p.sessions, "session")}`),
  "member.password_changed": () => "Changed their password",
  "member.factor_added": (p) => `Added a second factor: ${factor(p.kind)}`,
  "member.factor_removed": (p) => `Removed a second factor: ${factor(p.kind)}`,
  "member.factor_used": (p) => `Gave a second factor: ${factor(p.kind)}`,
  "member.recovery_issued": (p, of) =>
    `Issued a recovery link for ${of(p.id)}${p.reset ? ", and reset their sign-in" : ""}`,
  "invitation.created": (p, of) => `Invited ${p.email}, with ${roles(p.grants, of)}`,
  "invitation.revoked": (p, of) => `Revoked the invitation to ${of(p.id)}`,
  "invitation.accepted": (p, of) => `Accepted the invitation to ${of(p.id)}`,
  "role.saved": (p) => `Saved the role ${p.name}, with ${list(p.permissions, "no permission")}`,
  "role.deleted": (p) => `Deleted the role ${p.name}`,
  "token.created": (p, of) =>
    `Created the ${p.kind === "scim" ? "SCIM" : (p.kind ?? "personal")} token ${of(p.id)}` +
    `${p.production ? ", for production" : ""}, which expires on ${p.expires_at.slice(0, 10)}`,
  "token.revoked": (p, of) => `Revoked the token ${of(p.id)}`,
  "sso.drafted": (p) => `Drafted single sign-on with ${p.issuer}`,
  "sso.draft_discarded": (p) => `Discarded the draft of single sign-on with ${p.issuer}`,
  "sso.tested": (p) => `Tested single sign-on with ${p.issuer}, which ${p.ok ? "worked" : "failed"}`,
  "sso.activated": (p) => `Put single sign-on with ${p.issuer} into effect`,
  "sso.disabled": (p) => `Removed single sign-on with ${p.issuer}`,
  "sso.requirement_changed": (p) => (p.required ? "Required single sign-on" : "Stopped requiring single sign-on"),
  "sso.mappings_changed": (p, of) =>
    `Mapped ${list(
      p.mappings.map((mapping) => `${mapping.group} to ${role(mapping, of)}`),
      "no group to a role",
    )}`,
  "domain.added": (p) => `Claimed the domain ${p.domain}`,
  "domain.verified": (p) => `Verified the domain ${p.domain}${p.by === "dns" ? " by its DNS record" : ""}`,
  "domain.removed": (p) => `Gave up the domain ${p.domain}`,
  "group.saved": (p, of) =>
    `Saved the group ${p.name}${p.added.length > 0 ? `, adding ${list(p.added.map(of))}` : ""}` +
    (p.removed.length > 0 ? `, taking out ${list(p.removed.map(of))}` : ""),
  "group.deleted": (p) => `Deleted the group ${p.name}`,
  "resource.shared": (p, of) => `Shared ${resource(p)} with ${list(p.team_ids.map(of), "no other team")}`,
  "resource.reassigned": (p, of) => `Reassigned ${resource(p)} from ${of(p.from)} to ${of(p.to)}`,
  "approval.answered": (p) => `${p.approve ? "Approved" : "Denied"} a call of the run ${p.run_id}`,
  "publish.decision": (p, of) =>
    `Asked the gate to publish the run ${p.run_id} to ${p.input.repository} for ${of(p.requested_by)}, and it ${VERDICTS[p.verdict]}`,
  "publish.approval_requested": (p) => `Asked for approval to publish the run ${p.run_id}`,
  "publish.approval_voted": (p) => `${p.approve ? "Approved" : "Denied"} publishing the run ${p.run_id}`,
  "publish.approval_vote_voided": (p, of) => `Voided the vote of ${of(p.member_id)} on publishing the run ${p.run_id}`,
  "publish.approval_escalated": (p) => `Opened the approval to publish the run ${p.run_id} to ${list(p.to)}`,
  "publish.approval_decided": (p) => `Closed the approval to publish the run ${p.run_id} as ${p.outcome}`,
  "github.replied": (p) => `${p.written ? "Told" : "Could not tell"} its pull request how the run ${p.run_id} ended`,
  "publish.pushed": (p) => `Pushed the commit ${p.commit.slice(0, 12)} to the new branch ${p.branch}`,
  "publish.finished": (p) =>
    p.status === "published"
      ? `Published the run ${p.run_id}${p.pull_request ? ` as ${p.pull_request.url}` : ""}`
      : `Ended the publishing of the run ${p.run_id} as ${p.status}`,
  "trail.exported": (p) => `Exported ${Object.keys(p.filter).length > 0 ? "part of " : ""}the trail as ${p.format}`,
  "evidence.exported": ({ scope }, of) =>
    `Exported the evidence of ${scope.of === "runs" && !scope.repository_id ? "a period's runs" : reach(scope, of)}`,
  "log.key_rotated": () => "Rotated the key that signs the log",
  "log.restarted": (p) => `Started a new log, which took over ${plural(p.kept, "event")}`,
  "log.signing_refused": () => "Stopped signing the log",
  "log.check_failed": (p) => `Found ${plural(p.faults, "fault")} in a check of the ledger`,
  "artifact.released": (p) => `Released a quarantined ${p.kind} of the run ${p.run_id}`,
  "redaction.changed": (p) => `Set redaction to hide ${list(p.names, "no pattern of the organisation's own")}`,
  "run.erased": (p) =>
    `Erased the content of the run ${p.run_id}${p.cause === "retention" ? ", which had expired" : ""}`,
  "repository.purged": (p, of) => `Purged ${plural(p.runs, "run")} of the repository ${of(p.id)}`,
  "retention.changed": (p) => `Set runs to be kept for ${p.days === null ? "ever" : plural(p.days, "day")}`,
  "hold.placed": (p, of) => `Placed a legal hold on ${reach(p, of)}`,
  "hold.lifted": (p, of) => `Lifted a legal hold on ${reach(p, of)}`,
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
  "connection.tools_accepted": (p) => `Accepted ${plural(p.tools, "tool")} of the connection ${p.name}`,
  "keys.rotated": (p) =>
    p.what === "root"
      ? "Wrapped the organisation's keys under a new root key"
      : `Made version ${p.version} of the organisation's data key, and sealed ${plural(p.resealed, "credential")} under it`,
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
    `Rotated the secret of the webhook ${p.name}, with an overlap of ${plural(p.overlap_hours, "hour")}`,
  "webhook.paused": (p) =>
    `Paused the webhook ${p.name}${p.cause === "person" ? "" : `, because ${STOP_MEANING[p.cause]}`}`,
  "webhook.disabled": (p) => `Disabled the webhook ${p.name}, because ${STOP_MEANING[p.cause]}`,
  "webhook.resumed": (p) =>
    `Resumed the webhook ${p.name}${p.skipped > 0 ? `, skipping ${plural(p.skipped, "event")}` : ""}`,
  "webhook.resent": (p) => `Sent ${plural(p.deliveries, "event")} to the webhook ${p.name} again`,
  "webhook.deleted": (p) => `Deleted the webhook ${p.name}`,
  ...INCIDENT_SENTENCES,
  ...CHECK_SENTENCES,
  "note.accepted": (p, of) => `Accepted the note ${p.id} of the repository ${of(p.repository_id)}`,
  "note.forgotten": (p, of) => `Forgot ${plural(p.ids.length, "note")} of the repository ${of(p.repository_id)}`,
  "note.exported": (p, of) => `Exported ${plural(p.count, "note")} of the repository ${of(p.repository_id)}`,
  "resource.archived": (p) => `Archived ${resource(p)}`,
  "resource.restored": (p) => `Restored ${resource(p)}`,
  "cap.set": (p, of) =>
    p.limit_nano_usd === null
      ? `Removed the monthly cap of ${capped(p, of)}`
      : `Capped ${capped(p, of)} at ${formatUsd(p.limit_nano_usd)} a month`,
  "cap.warning": (p, of) =>
    `Warned that ${capped(p, of)} has spent ${formatUsd(p.spent_nano_usd)} of its ${formatUsd(p.limit_nano_usd)} cap`,
  "upload.stored": (p) => `Uploaded ${plural(p.size, "byte")}`,
  "request.refused": (p) => `Was refused ${p.operation}`,
};

export function summarise({ type, payload }: OrgEvent, { of }: Names): string {
  return `${SENTENCES[type](payload as never, of)}.`;
}

const EMPTIED: Record<string, string> = {
  "approval.answered": "Answered an approval",
  "artifact.released": "Released a quarantined artifact",
  "publish.decision": "Asked the gate about the publishing",
  "publish.approval_voted": "Voted on the publishing",
  "publish.finished": "Ended the publishing",
};

/** For an event with no payload. `erasedBy` is the `run.erased` event that lists it. */
export function summariseEmptied({ type }: ErasedEvent, erasedBy: number | undefined): string {
  if (erasedBy === undefined) return `The content of this ${type} event is missing, and no erasure accounts for it.`;
  return `${EMPTIED[type] ?? "Recorded something"} of a run that was erased in event ${erasedBy}.`;
}

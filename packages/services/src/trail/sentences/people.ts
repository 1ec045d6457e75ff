import { EVERYONE, type Grant } from "@remit/contracts";
import { count } from "@remit/core/report";
import { list, type Of, type Sentences } from "./parts.ts";

const words = (name: string): string => name.replaceAll("_", " ");
const factor = (kind: string): string => (kind === "totp" ? "authenticator app" : words(kind));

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

export const PEOPLE_SENTENCES = {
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
    `Removed ${of(p.id)}, with ${count(p.revoked_tokens, "token")}, ${count(p.cancelled_runs, "live run")} and ` +
    count(p.voided_votes, "pending vote"),
  "member.restored": (p, of) => `Restored ${of(p.id)}`,
  "member.sign_in_reset": (p, of) => `Reset the single sign-on of ${of(p.id)}`,
  "member.sso_linked": (p, of) => `Tied ${of(p.id)} to the identity ${p.subject} at ${p.issuer}`,
  "member.signed_in": (p) => `Signed in by ${words(p.method)}`,
  "member.sign_in_refused": (p, of) =>
    `A sign-in by ${words(p.method)}${p.member_id ? ` as ${of(p.member_id)}` : ""} was refused`,
  "member.signed_out": (p) => (p.sessions === 1 ? "Signed out" : `Ended ${count(p.sessions, "session")}`),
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
} satisfies Partial<Sentences>;

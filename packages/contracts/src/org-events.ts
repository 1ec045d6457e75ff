import { z } from "zod";
import { ArtifactKind } from "./artifacts.ts";
import { DRILL_PAYLOADS } from "./drills.ts";
import { INCIDENT_PAYLOADS } from "./incidents.ts";
import { NOTE_PAYLOADS } from "./notes.ts";
import { Origin } from "./origin.ts";
import { Grant, Permission } from "./permissions.ts";
import { Id, Sha256, Timestamp } from "./primitives.ts";
import { PUBLISH_PAYLOADS, QUOTING_PUBLISH_EVENTS } from "./publishing.ts";
import { REVIEW_PAYLOADS } from "./reviews.ts";
import { CapScope } from "./spending.ts";
import { GroupMapping } from "./sso.ts";
import { TriggerType } from "./trigger-document.ts";
import { PauseCause } from "./triggers.ts";
import { EvidenceScope } from "./verification.ts";
import { WEBHOOK_PAYLOADS } from "./webhook-document.ts";
import { WORKSPACE_PAYLOADS } from "./workspace.ts";

const Saved = z.object({ id: Id, name: z.string(), origin: Origin.optional() });
const Published = Saved.extend({ version: z.int(), document_hash: Sha256 });
const OfResource = z.object({ kind: z.string(), id: Id, name: z.string() });
const One = z.object({ id: Id });
const OfGrant = One.extend({ grant: Grant });
const OfFactor = z.object({ kind: z.string() });
const OfProvider = z.object({ issuer: z.string(), client_id: z.string() });
const OfDomain = z.object({ domain: z.string() });
const OfGroup = One.extend({ name: z.string() });
const OfHold = One.extend({ run_id: Id.nullable(), repository_id: Id.nullable() });
const OfCap = z.object({ scope: CapScope, id: Id });

/** The payload of each type of event in an organisation's own stream. */
export const ORG_PAYLOADS = {
  "org.created": z.object({ slug: z.string() }),
  "org.settings_changed": z.object({
    allow_new_repositories: z.boolean(),
    baseline_policy: z.string().nullable(),
    name: z.string().optional(),
  }),
  "org.limits_changed": z.object({
    concurrent_runs: z.int().nullable(),
    requests_per_minute: z.int().nullable(),
    storage_mb: z.int().nullable(),
  }),
  "org.closed": z.object({}),
  "org.reopened": z.object({}),
  "team.created": z.object({ id: Id, slug: z.string() }),
  "team.renamed": One.extend({ name: z.string() }),
  "team.deleted": One.extend({ slug: z.string() }),
  "member.added": z.object({ id: Id, grants: z.array(Grant) }),
  "member.changed": One.extend({ fields: z.array(z.string()) }),
  "member.role_granted": OfGrant,
  "member.role_revoked": OfGrant,
  "member.removed": One.extend({ revoked_tokens: z.int(), cancelled_runs: z.int(), voided_votes: z.int() }),
  "member.restored": One,
  "member.sign_in_reset": One,
  "member.sso_linked": One.extend({ issuer: z.string(), subject: z.string() }),
  "member.signed_in": z.object({ method: z.string() }),
  "member.sign_in_refused": z.object({ method: z.string(), reason: z.string(), member_id: Id.optional() }),
  "member.signed_out": z.object({ sessions: z.int() }),
  "member.password_changed": z.object({}),
  "member.factor_added": OfFactor,
  "member.factor_removed": OfFactor,
  "member.factor_used": OfFactor,
  "member.recovery_issued": One.extend({ reset: z.boolean() }),
  "invitation.created": One.extend({ email: z.string(), grants: z.array(Grant) }),
  "invitation.revoked": One,
  "invitation.accepted": One.extend({ member_id: Id }),
  "role.saved": z.object({ name: z.string(), permissions: z.array(Permission) }),
  "role.deleted": z.object({ name: z.string() }),
  "token.created": z.object({
    id: Id,
    member_id: Id,
    expires_at: Timestamp,
    name: z.string().optional(),
    kind: z.enum(["personal", "service", "scim"]).optional(),
    scopes: z.array(Permission).optional(),
    production: z.boolean().optional(),
  }),
  "token.revoked": One,
  "sso.drafted": OfProvider,
  "sso.draft_discarded": OfProvider,
  "sso.tested": OfProvider.extend({ ok: z.boolean() }),
  "sso.activated": OfProvider,
  "sso.disabled": OfProvider,
  "sso.requirement_changed": z.object({ required: z.boolean() }),
  "sso.mappings_changed": z.object({ mappings: z.array(GroupMapping) }),
  "domain.added": OfDomain,
  "domain.verified": OfDomain.extend({ by: z.enum(["dns", "operator"]) }),
  "domain.removed": OfDomain,
  "group.saved": OfGroup.extend({ added: z.array(Id), removed: z.array(Id) }),
  "group.deleted": OfGroup,
  "resource.shared": OfResource.extend({ team_ids: z.array(Id) }),
  "resource.reassigned": OfResource.extend({ from: Id, to: Id }),
  /** A copy of the vote in the run's stream, whose note is its reason. */
  "approval.answered": z.object({ run_id: Id, approval_id: Id, approve: z.boolean() }),
  ...PUBLISH_PAYLOADS,
  "trail.exported": z.object({ format: z.string(), filter: z.record(z.string(), z.string()) }),
  "evidence.exported": z.object({ scope: EvidenceScope }),
  "log.key_rotated": z.object({ key: z.string() }),
  /** `last_checkpoint` is the last that was signed before, and `kept` how many leaves the new log took over. */
  "log.restarted": z.object({ key: z.string(), last_checkpoint: z.string().nullable(), kept: z.int() }),
  "log.signing_refused": z.object({ reason: z.string() }),
  "log.check_failed": z.object({ faults: z.int(), reason: z.string() }),
  /** `seq` is that of its `artifact.stored` event. It has no path or digest, which erasing the run could not reach. */
  "artifact.released": z.object({ run_id: Id, kind: ArtifactKind, seq: z.int() }),
  "redaction.changed": z.object({ names: z.array(z.string()) }),
  /** Every payload of the run's `events` is gone but the first, and so are those of `copies` in this stream. */
  "run.erased": z.object({
    run_id: Id,
    cause: z.enum(["request", "purge", "retention"]),
    events: z.int(),
    copies: z.array(z.int()),
  }),
  "repository.purged": One.extend({ runs: z.int() }),
  "retention.changed": z.object({ days: z.int().nullable() }),
  "hold.placed": OfHold,
  "hold.lifted": OfHold,
  "policy.published": Published,
  "agent.published": Published,
  "skill.published": Published,
  "connection.saved": Saved.extend({
    base_url: z.string(),
    secret_changed: z.boolean(),
    production: z.boolean().optional(),
    untrusted: z.boolean().optional(),
    read_only_tools: z.array(z.string()).optional(),
    personal: z.boolean().optional(),
  }),
  /** A pull request was told how a run ended, or could not be. A later run may have had the comment by then. */
  "github.replied": z.object({ run_id: Id, trigger_id: Id, comment_id: z.int().nullable(), written: z.boolean() }),
  "connection.tested": Saved.extend({ ok: z.boolean() }),
  "connection.authorised": Saved.extend({ issuer: z.string() }),
  /** Its authorisation server would not renew its token. */
  "connection.authorisation_lost": Saved,
  /** Once for each secret that grows too old. */
  "connection.stale": Saved.extend({ secret_set_at: Timestamp }),
  "connection.revoked": Saved,
  "connection.reinstated": Saved,
  /** Its server lists other tools than the accepted ones. `digest` names the new list. */
  "connection.tools_changed": Saved.extend({ digest: Sha256 }),
  "connection.tools_accepted": Saved.extend({ digest: Sha256, tools: z.int() }),
  "keys.rotated": z.object({ what: z.enum(["root", "data"]), version: z.int(), resealed: z.int() }),
  "repository.saved": Saved.extend({ url: z.string().nullable(), connection: z.string().optional() }),
  "trigger.saved": Saved.extend({
    type: TriggerType,
    agent: z.string(),
    owner: Id,
    settings_hash: Sha256,
    secret_changed: z.boolean(),
  }),
  "trigger.paused": Saved.extend({ cause: PauseCause }),
  "trigger.resumed": Saved.extend({ owner: Id }),
  /** Its token or its signing secret. The one before stopped working. */
  "trigger.credential_issued": Saved.extend({ owner: Id, expires_at: Timestamp.nullable() }),
  /** Whoever was given its token was removed. */
  "trigger.token_revoked": Saved,
  ...WEBHOOK_PAYLOADS,
  ...INCIDENT_PAYLOADS,
  ...NOTE_PAYLOADS,
  ...DRILL_PAYLOADS,
  ...REVIEW_PAYLOADS,
  ...WORKSPACE_PAYLOADS,
  "resource.archived": OfResource,
  "resource.restored": OfResource,
  "cap.set": OfCap.extend({ limit_nano_usd: z.int().nullable() }),
  /** Once a month for each cap, and again after its limit has changed. */
  "cap.warning": OfCap.extend({ limit_nano_usd: z.int(), spent_nano_usd: z.int() }),
  "upload.stored": z.object({ id: Id, size: z.int(), sha256: Sha256 }),
  "request.refused": z.object({ operation: z.string(), reason: z.string(), code: z.string().optional() }),
} as const;

/** The only events of an organisation's stream that erasing a run may reach. */
export const ERASABLE_IN_TRAIL: readonly string[] = [
  "approval.answered",
  "artifact.released",
  ...QUOTING_PUBLISH_EVENTS,
];

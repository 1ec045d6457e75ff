import { z } from "zod";
import { Grant } from "./permissions.ts";
import { Id, Person, Timestamp } from "./primitives.ts";

export const MIN_PASSWORD = 12;
export const MAX_PASSWORD = 128;

export const Password = z
  .string()
  .min(MIN_PASSWORD, `must be at least ${MIN_PASSWORD} characters`)
  .max(MAX_PASSWORD, `must be at most ${MAX_PASSWORD} characters`);

/** Options for a browser's WebAuthn call, or its answer, in the standard's JSON form. */
export const WebAuthnJson = z.record(z.string(), z.unknown());

export const FactorKind = z.enum(["totp", "passkey"]);
export type FactorKind = z.infer<typeof FactorKind>;

export const SignInMethod = z.enum(["password", "passkey", "link", "mail", "sso", "recovery"]);
export type SignInMethod = z.infer<typeof SignInMethod>;

export const SignedIn = z.object({
  /** Unless this is empty, the session does nothing until one of these, or a recovery code, is given. */
  second_factors: z.array(FactorKind),
});
export type SignedIn = z.infer<typeof SignedIn>;

export const Factor = z.object({
  id: z.string(),
  kind: FactorKind,
  name: z.string(),
  created_at: Timestamp,
  last_used_at: Timestamp.nullable(),
  /** False for a factor of the person's own account, seen from a session that came from a provider. */
  removable: z.boolean(),
});
export type Factor = z.infer<typeof Factor>;

export const Account = z.object({
  factors: z.array(Factor),
  recovery_codes_left: z.int(),
  /** Until when the last second factor counts as recent. Null if it does not. */
  stepped_up_until: Timestamp.nullable(),
  /** True for a session that came from a provider. It has no password to change, and reaches one organisation. */
  from_provider: z.boolean(),
  /** Whether `setPassword` would be accepted. */
  can_set_password: z.boolean(),
});
export type Account = z.infer<typeof Account>;

export const SessionView = z.object({
  id: z.string(),
  current: z.boolean(),
  method: SignInMethod,
  user_agent: z.string().nullable(),
  /** Known only behind a proxy that the operator has named. */
  address: z.string().nullable(),
  created_at: Timestamp,
  active_at: Timestamp,
  expires_at: Timestamp,
});
export type SessionView = z.infer<typeof SessionView>;

export const Invitation = z.object({
  id: Id,
  email: z.string(),
  grants: z.array(Grant),
  invited_by: Person,
  created_at: Timestamp,
  expires_at: Timestamp,
});
export type Invitation = z.infer<typeof Invitation>;

export const InvitationPreview = z.object({
  organisation: z.object({ slug: z.string(), name: z.string() }),
  email: z.string(),
  invited_by: z.string(),
  roles: z.array(z.object({ role: z.string(), team: z.string().nullable() })),
  /** With a provider, it can be accepted through `startSso`. If that is required, it must be. */
  sso: z.enum(["none", "offered", "required"]),
});
export type InvitationPreview = z.infer<typeof InvitationPreview>;

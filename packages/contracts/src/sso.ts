import { z } from "zod";
import { GrantInput } from "./permissions.ts";
import { HttpUrl, text, Timestamp } from "./primitives.ts";
import { Token } from "./resources.ts";

export const DomainName = z
  .string()
  .trim()
  .toLowerCase()
  .max(200)
  .regex(
    /^([a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?\.)+[a-z][a-z0-9-]{0,61}[a-z0-9]$/,
    "must be a domain such as example.com",
  );

/** The group that everyone who comes from the provider is in. */
export const EVERYONE = "*";

/** `group` is a name or an id, as the provider sends it, in any letter case. */
export const GroupMapping = GrantInput.extend({ group: text(300).trim().min(1, "must not be empty") });
export type GroupMapping = z.infer<typeof GroupMapping>;

const Printable = z
  .string()
  .trim()
  .regex(/^[\x20-\x7e]{1,1000}$/, "must be one line of at most 1000 ASCII characters");

export const ProviderInput = z.strictObject({
  /** The address of its discovery document will do too. */
  issuer: z
    .string()
    .trim()
    .transform((issuer) => (issuer.includes("://") ? issuer : `https://${issuer}`))
    .pipe(HttpUrl),
  client_id: Printable,
  /** Left out means keep, which needs the same issuer and client. */
  client_secret: Printable.optional(),
  /** Beside `openid`, `email` and `profile`. Okta sends groups only for the scope `groups`. */
  scopes: z
    .array(z.string().regex(/^[\x21\x23-\x5b\x5d-\x7e]{1,200}$/, "must be one scope"))
    .max(20)
    .default([]),
  groups_claim: Printable.default("groups"),
});
export type ProviderInput = z.infer<typeof ProviderInput>;

export const SsoTest = z.object({
  at: Timestamp,
  ok: z.boolean(),
  /** Why it failed. */
  problem: z.string().nullable(),
  /** What the provider said of the person who tried it. */
  claims: z
    .object({ subject: z.string(), email: z.string(), name: z.string(), groups: z.array(z.string()) })
    .nullable(),
  /** What would stop or surprise people, though the provider works. */
  warnings: z.array(z.string()),
});
export type SsoTest = z.infer<typeof SsoTest>;

export const SsoProvider = z.object({
  /** As the provider spells it. */
  issuer: z.string(),
  client_id: z.string(),
  scopes: z.array(z.string()),
  groups_claim: z.string(),
  saved_at: Timestamp,
  test: SsoTest.nullable(),
});
export type SsoProvider = z.infer<typeof SsoProvider>;

export const SsoDomain = z.object({
  domain: z.string(),
  verified_by: z.enum(["dns", "operator"]).nullable(),
  /** The TXT record that verifies it. */
  record: z.object({ name: z.string(), value: z.string() }),
});
export type SsoDomain = z.infer<typeof SsoDomain>;

export const SsoSettings = z.object({
  active: SsoProvider.nullable(),
  draft: SsoProvider.nullable(),
  required: z.boolean(),
  /** To register at the provider. */
  redirect_uri: z.string(),
  /** To give to people. */
  sign_in_url: z.string(),
  domains: z.array(SsoDomain),
  mappings: z.array(GroupMapping),
  /** Groups that sign-ins and SCIM have named, to choose from. */
  known_groups: z.array(z.string()),
  scim: z.object({ url: z.string(), tokens: z.array(Token) }),
});
export type SsoSettings = z.infer<typeof SsoSettings>;

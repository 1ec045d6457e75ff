import type { Grant, Member, OrgLimits, Permission, RedactionPattern } from "@remit/contracts";
import { sql } from "drizzle-orm";
import {
  boolean,
  index,
  integer,
  json,
  pgTable,
  primaryKey,
  text,
  unique,
  uniqueIndex,
  uuid,
} from "drizzle-orm/pg-core";
import { user } from "./auth.ts";
import { bytes, createdAt, hex, id, isolated, moment, orgId, refers } from "./columns.ts";

export const organisations = pgTable(
  "organisations",
  {
    id: uuid().primaryKey(),
    slug: text().notNull().unique(),
    name: text().notNull(),
    allowNewRepositories: boolean().notNull().default(true),
    createdAt: createdAt(),
    ssoRequired: boolean().notNull().default(false),
    /** The operator's own figures for it. What is left out takes the install's. */
    limits: json().$type<Partial<OrgLimits>>().notNull().default({}),
    closedAt: moment(),
    /** Null keeps runs for ever. */
    retentionDays: integer(),
    redactionPatterns: json().$type<RedactionPattern[]>().notNull().default([]),
    /** Null while the weekly drill is off. An upgrade gives these two their defaults, as a new organisation gets them. */
    drillDueAt: moment().default(sql`now() + interval '7 days'`),
    reviewDueAt: moment()
      .notNull()
      .default(sql`((date_trunc('quarter', now() at time zone 'UTC') + interval '3 months') at time zone 'UTC')`),
  },
  (t) => [isolated(t.id)],
);

export const tenant = { orgId: orgId().references(() => organisations.id) };

export const teams = pgTable(
  "teams",
  { ...tenant, id: id(), slug: text().notNull(), name: text().notNull(), createdAt: createdAt() },
  (t) => [isolated(t.orgId), primaryKey({ columns: [t.orgId, t.id] }), unique("teams_slug").on(t.orgId, t.slug)],
);

export const members = pgTable(
  "members",
  {
    ...tenant,
    id: id(),
    /** Null for a service token, and for someone from SCIM who has yet to sign in. */
    userId: text().references(() => user.id),
    account: text().$type<Member["account"]>().notNull().default("own"),
    // Copied from the user, whose table the app role cannot read.
    name: text().notNull(),
    email: text().notNull(),
    active: boolean().notNull().default(true),
    createdAt: createdAt(),
    lastSignedInAt: moment(),
    /** For a service token, the person who was shown it, and the one who answers for it now. */
    madeBy: uuid(),
    ownedBy: uuid(),
    /** Who they are at the organisation's provider. */
    ssoIssuer: text(),
    ssoSubject: text(),
    /** The groups of their last sign-in. */
    claimedGroups: json().$type<string[]>().notNull().default([]),
    /** Whether they are mailed about approvals that they may vote on. */
    approvalMail: boolean().notNull().default(true),
  },
  (t) => [
    isolated(t.orgId),
    primaryKey({ columns: [t.orgId, t.id] }),
    unique("members_user").on(t.userId, t.orgId),
    unique("members_identity").on(t.orgId, t.ssoIssuer, t.ssoSubject),
    uniqueIndex("members_email")
      .on(t.orgId, t.email)
      .where(sql`account <> 'service'`),
    refers("members_maker", t, t.madeBy, t),
    refers("members_owner", t, t.ownedBy, t),
  ],
);

export const customRoles = pgTable(
  "custom_roles",
  {
    ...tenant,
    name: text().notNull(),
    description: text().notNull(),
    permissions: json().$type<Permission[]>().notNull(),
  },
  (t) => [isolated(t.orgId), primaryKey({ columns: [t.orgId, t.name] })],
);

export const invitations = pgTable(
  "invitations",
  {
    orgId: orgId(),
    id: id(),
    email: text().notNull(),
    grants: json().$type<Grant[]>().notNull(),
    hash: hex().notNull(),
    invitedBy: uuid().notNull(),
    createdAt: createdAt(),
    expiresAt: moment().notNull(),
    /** When it was accepted or revoked. */
    closedAt: moment(),
  },
  (t) => [
    isolated(t.orgId),
    primaryKey({ columns: [t.orgId, t.id] }),
    unique("invitations_hash").on(t.orgId, t.hash),
    refers("invitations_inviter", t, t.invitedBy, members),
  ],
);

export const roleGrants = pgTable(
  "role_grants",
  {
    orgId: orgId(),
    memberId: uuid().notNull(),
    role: text().notNull(),
    teamId: uuid(),
    /** The group that gives it. Null if a person did. */
    via: text(),
  },
  (t) => [
    isolated(t.orgId),
    unique("role_grants_once").on(t.orgId, t.memberId, t.role, t.teamId, t.via).nullsNotDistinct(),
    refers("role_grants_member", t, t.memberId, members),
    refers("role_grants_team", t, t.teamId, teams),
  ],
);

export const tokens = pgTable(
  "tokens",
  {
    orgId: orgId(),
    id: id(),
    memberId: uuid().notNull(),
    name: text().notNull(),
    hash: hex().notNull(),
    createdAt: createdAt(),
    expiresAt: moment().notNull(),
    lastUsedAt: moment(),
    revokedAt: moment(),
    /** A SCIM token's member is only who made it. */
    kind: text().$type<"personal" | "service" | "scim">().notNull().default("personal"),
    scopes: json().$type<Permission[]>(),
    production: boolean().notNull().default(false),
  },
  (t) => [
    isolated(t.orgId),
    primaryKey({ columns: [t.orgId, t.id] }),
    unique("tokens_hash").on(t.orgId, t.hash),
    index("tokens_of_member").on(t.orgId, t.memberId),
    refers("tokens_member", t, t.memberId, members),
  ],
);

/** An organisation's keys, each wrapped by a root key that lives outside the database. */
export const dataKeys = pgTable(
  "data_keys",
  {
    ...tenant,
    version: integer().notNull(),
    rootKeyId: text().notNull(),
    wrapped: bytes().notNull(),
    createdAt: createdAt(),
  },
  (t) => [isolated(t.orgId), primaryKey({ columns: [t.orgId, t.version] })],
);

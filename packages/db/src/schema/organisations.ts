import type { Role } from "@remit/contracts";
import { boolean, index, integer, pgTable, primaryKey, text, unique, uuid } from "drizzle-orm/pg-core";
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
    userId: text()
      .notNull()
      .references(() => user.id),
    // Copied from the user, whose table the app role cannot read.
    name: text().notNull(),
    email: text().notNull(),
    active: boolean().notNull().default(true),
    createdAt: createdAt(),
  },
  (t) => [isolated(t.orgId), primaryKey({ columns: [t.orgId, t.id] }), unique("members_user").on(t.userId, t.orgId)],
);

export const roleGrants = pgTable(
  "role_grants",
  { orgId: orgId(), memberId: uuid().notNull(), role: text().$type<Role>().notNull(), teamId: uuid() },
  (t) => [
    isolated(t.orgId),
    unique("role_grants_once").on(t.orgId, t.memberId, t.role, t.teamId).nullsNotDistinct(),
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

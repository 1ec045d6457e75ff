import { bigint, boolean, index, integer, pgSchema, text } from "drizzle-orm/pg-core";
import { createdAt, moment } from "./columns.ts";

/** better-auth's tables. People span organisations, so only the auth role reaches these. */
export const auth = pgSchema("auth");

const record = { id: text().primaryKey(), createdAt: createdAt(), updatedAt: createdAt() };

export const user = auth.table("user", {
  ...record,
  name: text().notNull(),
  email: text().notNull().unique(),
  emailVerified: boolean().notNull().default(false),
  image: text(),
});

const userId = text()
  .notNull()
  .references(() => user.id);

export const session = auth.table(
  "session",
  {
    ...record,
    userId,
    token: text().notNull().unique(),
    expiresAt: moment().notNull(),
    ipAddress: text(),
    userAgent: text(),
  },
  (t) => [index("session_user").on(t.userId)],
);

export const account = auth.table(
  "account",
  {
    ...record,
    userId,
    accountId: text().notNull(),
    providerId: text().notNull(),
    accessToken: text(),
    refreshToken: text(),
    idToken: text(),
    accessTokenExpiresAt: moment(),
    refreshTokenExpiresAt: moment(),
    scope: text(),
    password: text(),
  },
  (t) => [index("account_user").on(t.userId)],
);

export const verification = auth.table(
  "verification",
  { ...record, identifier: text().notNull(), value: text().notNull(), expiresAt: moment().notNull() },
  (t) => [index("verification_identifier").on(t.identifier)],
);

export const rateLimit = auth.table("rate_limit", {
  id: text().primaryKey(),
  key: text().notNull().unique(),
  count: integer().notNull(),
  lastRequest: bigint({ mode: "number" }).notNull(),
});

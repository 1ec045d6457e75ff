import { sql } from "drizzle-orm";
import {
  type AnyPgColumn,
  bigint,
  customType,
  foreignKey,
  type ForeignKeyBuilder,
  pgPolicy,
  type PgPolicy,
  timestamp,
  uuid,
} from "drizzle-orm/pg-core";

// After a transaction the setting reads as '', which is not a uuid.
const CURRENT_ORG = sql`nullif(current_setting('app.org_id', true), '')::uuid`;

export const bytes = customType<{ data: Buffer }>({ dataType: () => "bytea" });

/** Stored as bytes, read and written as hex. */
export const hex = customType<{ data: string; driverData: Buffer }>({
  dataType: () => "bytea",
  toDriver: (value) => Buffer.from(value, "hex"),
  fromDriver: (value) => value.toString("hex"),
});

// These return Drizzle's column builders, whose types are too long to spell.
/* oxlint-disable typescript/explicit-module-boundary-types */

/** A row takes its tenant from the transaction, so no query names one. */
export const orgId = () => uuid().notNull().default(CURRENT_ORG);
export const id = () => uuid().notNull().defaultRandom();
export const moment = () => timestamp({ withTimezone: true, precision: 3 });
export const createdAt = () => moment().notNull().defaultNow();
/** The other teams that may see a row. */
export const sharedWith = () => uuid().array().notNull().default([]);
export const amount = () => bigint({ mode: "number" }).notNull().default(0);

/* oxlint-enable typescript/explicit-module-boundary-types */

export function isolated(column: AnyPgColumn): PgPolicy {
  const own = sql`${sql.identifier(column.name === "id" ? "id" : "org_id")} = ${CURRENT_ORG}`;
  return pgPolicy("tenant", { using: own, withCheck: own });
}

/** Foreign keys ignore row-level security, so each one carries the organisation. */
export function refers(
  name: string,
  from: { orgId: AnyPgColumn },
  column: AnyPgColumn,
  to: { orgId: AnyPgColumn; id: AnyPgColumn },
): ForeignKeyBuilder {
  return foreignKey({ name, columns: [from.orgId, column], foreignColumns: [to.orgId, to.id] });
}

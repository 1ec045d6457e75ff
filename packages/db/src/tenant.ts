import { Id } from "@remit/contracts";
import type { PostgresJsDatabase } from "drizzle-orm/postgres-js";
import type { Statement } from "./statement.ts";

declare const tenant: unique symbol;

/** An organisation that the holder has a right to act in. */
export interface Tenant {
  readonly orgId: string;
  readonly [tenant]: true;
}

/** A function is called as its statement leaves. */
export type Deferred = Statement | (() => Statement);

/** A transaction inside one tenant. It is the only way to run a query. */
export interface TenantDb
  extends Tenant, Pick<PostgresJsDatabase, "select" | "insert" | "update" | "delete" | "execute"> {
  run<Row>(statement: Statement<Row>): Promise<Row[]>;
  /** Sends it ahead of the next query or the commit, in their round trip. If it fails, so do they. */
  later(statement: Deferred): void;
}

/** Only the code that authenticates a caller or takes a job may call this. A test holds the list. */
export function assumeTenant(orgId: string): Tenant {
  return { orgId: Id.parse(orgId) } as Tenant;
}

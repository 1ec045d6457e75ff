import { Id } from "@remit/contracts";
import type { PostgresJsDatabase } from "drizzle-orm/postgres-js";

declare const tenant: unique symbol;

/** An organisation that the holder has a right to act in. */
export interface Tenant {
  readonly orgId: string;
  readonly [tenant]: true;
}

/** A transaction inside one tenant. It is the only way to run a query. */
export type TenantDb = Tenant & Pick<PostgresJsDatabase, "select" | "insert" | "update" | "delete" | "execute">;

/** Only the code that authenticates a caller or takes a job may call this. A test holds the list. */
export function assumeTenant(orgId: string): Tenant {
  return { orgId: Id.parse(orgId) } as Tenant;
}

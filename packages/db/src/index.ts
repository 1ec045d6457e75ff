export { appendEvents, appending, type NewEvent } from "./append.ts";
export { type AuthStore, openAuthStore } from "./auth-store.ts";
export { copyIn, copyOut, type Owner, type Snapshot } from "./copy.ts";
export { type Database, openDatabase } from "./database.ts";
export { DatabaseError, withoutValues } from "./errors.ts";
export { type Catalogue, inspectDatabase } from "./inspect.ts";
export {
  holdsRows,
  loginUrlsOf,
  migrationsOf,
  ownerUrlOf,
  provisionDatabase,
  type ProvisionOptions,
} from "./provision.ts";
export * from "./schema/index.ts";
export { prepare, type Slot, type Statement } from "./statement.ts";
export { assumeTenant, type Tenant, type TenantDb } from "./tenant.ts";
export { takingTurns } from "./turns.ts";
export { inserting, presuming, updating, wasPresumedWrongly } from "./writes.ts";

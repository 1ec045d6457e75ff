// The operator's commands on root keys and data keys. No route reaches them.
export { authorityExpiry, renewAuthority } from "./secrets/authority.ts";
export { type DataRotation, rotateDataKeys } from "./secrets/rotation/data.ts";
export type { OrgOutcome } from "./secrets/rotation/each.ts";
export { type Retired, retireRootKeys } from "./secrets/rotation/retire.ts";
export { rewrapDataKeys, type RootRotation, rotateRootKey } from "./secrets/rotation/root.ts";
export { type KeyStatus, keyStatus } from "./secrets/rotation/status.ts";
export type { RootSource } from "./secrets/sources.ts";

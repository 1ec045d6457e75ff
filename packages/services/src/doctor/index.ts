export { advisoriesVerdict } from "./advisories.ts";
export * from "./database.ts";
export { examine, failed, type Finding, ok, unverified, type Verdict } from "./finding.ts";
export * from "./keys.ts";
export * from "./servers.ts";
export * from "./tenants.ts";

// What the launcher needs on every start. It loads in a fraction of the time that the whole package takes.
export { createSetupLink } from "./auth/links.ts";
export { writeReport } from "./operating/reports.ts";
export { checkEgress, checkSettings } from "./platform/check.ts";
export { createLog } from "./platform/log.ts";
export { providerOptions, readDockerSettings } from "./platform/sandbox-settings.ts";
export { checkSettingNames, OPERATOR_SETTINGS, readSettings, type Settings } from "./platform/settings.ts";
export { ensureKeys, hasKeys, readKeys } from "./secrets/keys.ts";

export { type Capture, captureConfig } from "./capture.ts";
export { configChanges } from "./changes.ts";
export type { GivenSkill } from "./helpers.ts";
export { composeInstructions } from "./instructions.ts";
export { REPOSITORY_TOOLS } from "./tools.ts";
export { ConfigTooLarge, MAX_CONFIG_BYTES, type Tree, type TreeEntry } from "./tree.ts";

export type { BackupSummary } from "./format.ts";
export { cancelUnfinishedRuns, restoreBlobs, restoreKeys, restoreRows } from "./restore.ts";
export { unpackBackup } from "./unpack.ts";
export { writeBackup, type WrittenBackup } from "./write.ts";

import { listEvents } from "../log/feed.ts";
import { getCheckpoint, getLog, listCheckpoints, listLeaves, proveConsistency, proveInclusion } from "../log/read.ts";
import { exportEvidence, exportRun } from "./export.ts";
import { requestSelfCheck } from "./self-check.ts";
import { getRunReport, verifyRun } from "./verify.ts";

export const evidenceOperations = {
  getLog,
  getCheckpoint,
  listCheckpoints,
  proveInclusion,
  proveConsistency,
  listLeaves,
  requestSelfCheck,
  listEvents,
  exportRun,
  exportEvidence,
  verifyRun,
  getRunReport,
};

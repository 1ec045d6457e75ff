export { Closing, EVIDENCE_FORMAT, type EvidenceRecord, type Proved, type RecordOf } from "./format.ts";
export { linesOf } from "./lines.ts";
export type * from "./story.ts";
export { verifyEvidence, type VerifyOptions } from "./verify.ts";
export type { Witness } from "./witness.ts";

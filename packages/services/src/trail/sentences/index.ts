import type { ErasedEvent, OrgEvent } from "@remit/contracts";
import type { Names } from "../names.ts";
import { CHECK_SENTENCES } from "./checks.ts";
import { INCIDENT_SENTENCES } from "./incidents.ts";
import type { Sentences } from "./parts.ts";
import { PEOPLE_SENTENCES } from "./people.ts";
import { RECORD_SENTENCES } from "./records.ts";
import { describeRequest } from "./requests.ts";
import { RESOURCE_SENTENCES } from "./resources.ts";
import { RUN_SENTENCES } from "./runs.ts";

const SENTENCES: Sentences = {
  ...PEOPLE_SENTENCES,
  ...RESOURCE_SENTENCES,
  ...RUN_SENTENCES,
  ...RECORD_SENTENCES,
  ...INCIDENT_SENTENCES,
  ...CHECK_SENTENCES,
  "request.refused": (p) => `Was refused ${describeRequest(p.operation)}`,
};

export function summarise({ type, payload }: OrgEvent, { of }: Names): string {
  return `${SENTENCES[type](payload as never, of)}.`;
}

const EMPTIED: Record<string, string> = {
  "approval.answered": "Answered an approval",
  "artifact.released": "Released a quarantined artifact",
  "publish.decision": "Asked the gate about the publishing",
  "publish.approval_voted": "Voted on the publishing",
  "publish.finished": "Ended the publishing",
};

/** For an event with no payload. `erasedBy` is the `run.erased` event that lists it. */
export function summariseEmptied({ type }: ErasedEvent, erasedBy: number | undefined): string {
  if (erasedBy === undefined) return `The content of this ${type} event is missing, and no erasure accounts for it.`;
  return `${EMPTIED[type] ?? "Recorded something"} of a run that was erased in event ${erasedBy}.`;
}

import type { FaultCode, Unreplayable } from "@remit/contracts";

/** Each fault, for a reader who is not an engineer. */
export const FAULT_MEANING: Record<FaultCode, string> = {
  malformed: "Part of the record cannot be read",
  unknown_format: "The record is in a format that this version does not know",
  wrong_key: "The record was not signed with the expected key",
  bad_signature: "A signature is not genuine",
  changed_file: "The file was changed after it was exported",
  edited_event: "An event was altered",
  edited_payload: "The content of an event was altered",
  missing_payload: "Content is missing, and no erasure accounts for it",
  dropped_event: "An event was removed",
  reordered_events: "Events are out of order",
  foreign_event: "An event from elsewhere was put in",
  broken_link: "An event does not follow from the one before it",
  cut_off: "The end of the record is missing",
  not_in_log: "An event is not in the signed log",
  incomplete: "Part of the record is missing",
  changed_spec: "The run's rules or settings were altered",
  changed_task: "The task was altered",
  changed_artifact: "A file that the run left was altered",
  wrong_verdict: "A decision does not follow from the rules",
  wrong_facts: "A decision rests on facts that the record contradicts",
  unapproved_release: "A step went ahead without permission",
  wrong_approval: "An approval does not meet its terms",
  forked_log: "The history differs from the checkpoint that was kept",
  unlinked_checkpoint: "The record cannot be tied to the checkpoint that was kept",
};

/** Each completes "It was not worked out again, because". */
export const UNREPLAYABLE_MEANING: Record<Unreplayable, string> = {
  redacted: "a secret or a long text was left out of its record",
  erased: "its content was erased",
  other_engine: "another version of Remit decided it",
  gate_failed: "Remit could not judge it then, and so refused it",
};

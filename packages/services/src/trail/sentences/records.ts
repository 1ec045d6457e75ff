import { count } from "@remit/core/report";
import { list, type Of, type Sentences } from "./parts.ts";

function reach(
  { run_id, repository_id }: { run_id?: string | null; repository_id?: string | null; of?: string },
  of: Of,
): string {
  if (run_id) return `the run ${run_id}`;
  return repository_id ? `the repository ${of(repository_id)}` : "the whole organisation";
}

export const RECORD_SENTENCES = {
  "trail.exported": (p) => `Exported ${Object.keys(p.filter).length > 0 ? "part of " : ""}the trail as ${p.format}`,
  "evidence.exported": ({ scope }, of) =>
    `Exported the evidence of ${scope.of === "runs" && !scope.repository_id ? "a period's runs" : reach(scope, of)}`,
  "log.key_rotated": () => "Rotated the key that signs the log",
  "log.restarted": (p) => `Started a new log, which took over ${count(p.kept, "event")}`,
  "log.signing_refused": () => "Stopped signing the log",
  "log.check_failed": (p) => `Found ${count(p.faults, "fault")} in a check of the ledger`,
  "redaction.changed": (p) => `Set redaction to hide ${list(p.names, "no pattern of the organisation's own")}`,
  "run.erased": (p) =>
    `Erased the content of the run ${p.run_id}${p.cause === "retention" ? ", which had expired" : ""}`,
  "repository.purged": (p, of) => `Purged ${count(p.runs, "run")} of the repository ${of(p.id)}`,
  "retention.changed": (p) => `Set runs to be kept for ${p.days === null ? "ever" : count(p.days, "day")}`,
  "hold.placed": (p, of) => `Placed a legal hold on ${reach(p, of)}`,
  "hold.lifted": (p, of) => `Lifted a legal hold on ${reach(p, of)}`,
  "keys.rotated": (p) =>
    p.what === "root"
      ? "Wrapped the organisation's keys under a new root key"
      : `Made version ${p.version} of the organisation's data key, and sealed ${count(p.resealed, "credential")} under it`,
  "note.accepted": (p, of) => `Accepted the note ${p.id} of the repository ${of(p.repository_id)}`,
  "note.forgotten": (p, of) => `Forgot ${count(p.ids.length, "note")} of the repository ${of(p.repository_id)}`,
  "note.exported": (p, of) => `Exported ${count(p.count, "note")} of the repository ${of(p.repository_id)}`,
} satisfies Partial<Sentences>;

import { z } from "zod";
import { Detector, DetectorChanges } from "./detectors.ts";
import { Id, Person, Sha256, text, Timestamp } from "./primitives.ts";

export const StepName = z.enum(["contain", "snapshot", "notify", "investigate", "remediate", "postmortem"]);
export type StepName = z.infer<typeof StepName>;

export const StepOutcome = z.enum(["done", "skipped", "failed", "escalated"]);
export type StepOutcome = z.infer<typeof StepOutcome>;

/** `detail` is in Remit's words alone. */
export const IncidentStep = z.object({ step: StepName, outcome: StepOutcome, at: Timestamp, detail: z.string() });
export type IncidentStep = z.infer<typeof IncidentStep>;

/** Each only takes authority away. Remit chooses what it is applied to. */
export const Fix = z.enum(["pause_agent", "pause_trigger", "revoke_connection"]);
export type Fix = z.infer<typeof Fix>;

/** A fix is applied unasked only above this. */
export const SURE_ABOVE = 0.9;

export const Cause = z.enum(["prompt_injection", "exposed_credential", "tight_policy", "runaway", "benign", "unknown"]);
export type Cause = z.infer<typeof Cause>;

export const CAUSE_MEANING: Record<Cause, string> = {
  prompt_injection: "The agent obeyed text that it had read",
  exposed_credential: "A credential was where the agent could read it",
  tight_policy: "The policy denies what the task needs",
  runaway: "The agent was stuck in a loop",
  benign: "It was ordinary work",
  unknown: "The evidence does not show the cause",
};

/** All that an auditor may answer. */
export const AuditorFinding = z.strictObject({
  cause: Cause,
  confidence: z.number().min(0).max(1),
  fix: Fix.nullable(),
  summary: text(2000),
});
export type AuditorFinding = z.infer<typeof AuditorFinding>;

export const Resolution = z.enum(["confirmed", "false_alarm"]);
export type Resolution = z.infer<typeof Resolution>;

/** The newest event of a stream when it was taken. Its hash commits to every earlier one, and so to the artifacts. */
export const Snapshot = z.object({ stream: Id, seq: z.int(), hash: Sha256, sealed: z.boolean(), artifacts: z.int() });
export type Snapshot = z.infer<typeof Snapshot>;

export const Postmortem = z.object({
  /** Incidents of one agent with the same mode are one failure mode. */
  mode: z.string(),
  sections: z.array(z.object({ heading: z.string(), lines: z.array(z.string()) })),
});
export type Postmortem = z.infer<typeof Postmortem>;

const Sighting = z.object({ at: Timestamp, run_id: Id.nullable(), detail: z.string() });

/** An agent, or with none the whole organisation, that may neither start runs nor make calls. */
export const Stop = z.object({
  id: Id,
  agent: z.object({ name: z.string(), team_id: Id }).nullable(),
  at: Timestamp,
  /** Null if an incident did it. */
  by: Person.nullable(),
  incident_id: Id.nullable(),
  reason: z.string().nullable(),
});
export type Stop = z.infer<typeof Stop>;

export const IncidentStatus = z.enum(["open", "resolved"]);

export const IncidentSummary = z.object({
  id: Id,
  detector: Detector,
  status: IncidentStatus,
  agent: z.string().nullable(),
  team_id: Id.nullable(),
  /** The first run in which it was seen. */
  run_id: Id.nullable(),
  detail: z.string(),
  /** Someone outside the organisation could have caused it, so it pauses no agent and gets no automatic fix. */
  outside: z.boolean(),
  /** Whether it keeps its agent paused now. */
  pausing: z.boolean(),
  times_seen: z.int(),
  opened_at: Timestamp,
  resolution: Resolution.nullable(),
});
export type IncidentSummary = z.infer<typeof IncidentSummary>;

export const Incident = IncidentSummary.extend({
  steps: z.array(IncidentStep),
  next_step: StepName.nullable(),
  /** The newest 50. */
  sightings: z.array(Sighting),
  snapshot: Snapshot.nullable(),
  auditor_run_id: Id.nullable(),
  /** Its `summary` is the auditor's own words, and is null once they are erased. */
  finding: z.object({ ...AuditorFinding.shape, summary: z.string().nullable() }).nullable(),
  postmortem: Postmortem.nullable(),
  resolved: z.object({ by: Person, at: Timestamp, note: z.string().nullable() }).nullable(),
});
export type Incident = z.infer<typeof Incident>;

export const FailureMode = z.object({
  detector: Detector,
  agent: z.string().nullable(),
  mode: z.string(),
  incidents: z.int(),
  open: z.int(),
  false_alarms: z.int(),
  first_at: Timestamp,
  last_at: Timestamp,
  /** The incident that has its newest postmortem. */
  latest_incident_id: Id,
});
export type FailureMode = z.infer<typeof FailureMode>;

const OfIncident = z.object({ id: Id, detector: Detector, run_id: Id.nullable() });
const Seen = OfIncident.extend({ detail: z.string() });
const Stepped = Seen.extend({ outcome: StepOutcome });
const OfStop = z.object({ scope: z.enum(["organisation", "agent"]), id: Id, incident_id: Id.nullable() });

/** None holds a run's content, which erasing the run could not reach here. */
export const INCIDENT_PAYLOADS = {
  "incident.opened": Seen,
  "incident.repeated": Seen,
  "incident.contained": Stepped,
  "incident.snapshot_taken": Stepped,
  "incident.notified": Stepped,
  "incident.investigated": Stepped,
  "incident.remediated": Stepped,
  "incident.escalated": Stepped,
  "incident.postmortem_written": Stepped,
  "incident.resolved": OfIncident.extend({ resolution: Resolution }),
  "incident.settings_changed": z.object({
    detectors: DetectorChanges,
    auditor: z.string().nullable(),
    auto_remediate: z.boolean(),
  }),
  "stop.set": OfStop.extend({ runs: z.int() }),
  "stop.lifted": OfStop,
} as const;

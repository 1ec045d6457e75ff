import { DETECTORS, type OrgEvent, shortId } from "@remit/contracts";
import { count } from "@remit/core/report";
import type { Of, Sentences } from "./parts.ts";

type Payload<Type> = Extract<OrgEvent, { type: Type }>["payload"];

const named = ({ id }: { id: string }): string => `the incident ${shortId(id)}`;
const stepped =
  (step: string) =>
  (p: Payload<"incident.contained">): string =>
    `${step} of ${named(p)}: ${p.detail.replace(/\.$/, "")}`;
const stopped = ({ scope, id }: Payload<"stop.lifted">, of: Of): string =>
  scope === "agent" ? `the agent ${of(id)}` : "the whole organisation";

export const INCIDENT_SENTENCES = {
  "incident.opened": (p) => `Opened ${named(p)}, for ${DETECTORS[p.detector].title.toLowerCase()}`,
  "incident.repeated": (p) => `Saw ${named(p)} again${p.run_id ? `, in the run ${p.run_id}` : ""}`,
  "incident.contained": stepped("Containment"),
  "incident.snapshot_taken": stepped("Snapshot"),
  "incident.notified": stepped("Notice"),
  "incident.investigated": stepped("Investigation"),
  "incident.remediated": stepped("Remedy"),
  "incident.escalated": stepped("Escalation"),
  "incident.postmortem_written": stepped("Postmortem"),
  "incident.resolved": (p) => `Resolved ${named(p)} as ${p.resolution === "confirmed" ? "confirmed" : "a false alarm"}`,
  "incident.settings_changed": ({ detectors, auditor, auto_remediate }) =>
    `Changed the response to incidents: ${Object.keys(detectors)
      .map((name) => `${name} is tuned, `)
      .join("")}the auditor is ${auditor ?? "none"}, and automatic fixes are ${auto_remediate ? "on" : "off"}`,
  "stop.set": (p, of) => `Stopped ${stopped(p, of)}, and ended ${count(p.runs, "run")}`,
  "stop.lifted": (p, of) => `Lifted a stop on ${stopped(p, of)}`,
} satisfies Partial<Sentences>;

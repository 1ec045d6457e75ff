import { DETECTORS, type Incident, type IncidentSummary, StepName } from "@remit/contracts";
import { fields, table } from "./table.ts";
import { escapeLine, paint } from "./terminal.ts";
import { shortTime } from "./time.ts";

export function standingOf({ resolution, pausing }: IncidentSummary): string {
  return `${resolution?.replace("_", " ") ?? "open"}${pausing ? ", agent paused" : ""}`;
}

export function describeIncident(incident: Incident): string {
  const { id, detector, detail, agent, run_id, opened_at, times_seen, finding, resolved, postmortem } = incident;
  const facts = fields({
    Incident: id,
    What: `${DETECTORS[detector].title}. ${detail}`,
    Status: standingOf(incident),
    Agent: agent,
    Run: run_id,
    Opened: shortTime(opened_at),
    Seen: times_seen > 1 ? `${times_seen} times` : null,
    "Auditor's run": incident.auditor_run_id,
    "Auditor's words": finding?.summary,
    Resolved: resolved && `${shortTime(resolved.at)}, by ${resolved.by.name}`,
    Note: resolved?.note,
  });
  const steps = StepName.options.map((name) => {
    const step = incident.steps.find((one) => one.step === name);
    return [name, step?.outcome ?? (incident.next_step === name ? "under way" : "to come"), step?.detail ?? ""];
  });
  const written = (postmortem?.sections ?? []).map(({ heading, lines }) =>
    [paint("bold", heading), ...lines.map((line) => `  ${escapeLine(line)}`)].join("\n"),
  );
  return [facts, table(["STEP", "OUTCOME", "DETAIL"], steps), ...written].join("\n\n");
}

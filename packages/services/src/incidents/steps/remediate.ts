import { SURE_ABOVE } from "@remit/contracts";
import type { TenantDb } from "@remit/db";
import { fixesFor, type Remedy } from "../fixes.ts";
import type { IncidentRow } from "../rows.ts";
import { readResponseSettings } from "../settings.ts";
import { mailResponders } from "./notify.ts";
import type { Step } from "./step.ts";

/** The fix to apply unasked, or why there is none. */
async function remedyFor(db: TenantDb, incident: IncidentRow): Promise<Remedy | string> {
  const { finding, outside } = incident;
  if (!finding) return "There is no finding.";
  if (!finding.fix) return "The auditor proposed no fix.";
  const remedy = (await fixesFor(db, incident))[finding.fix];
  if (!remedy) return "The auditor's fix does not fit what this incident involves.";
  const proposed = `The auditor would ${remedy.meaning}`;
  if (outside) return `${proposed}, but an outsider could have written what it read.`;
  if (finding.confidence <= SURE_ABOVE) return `${proposed}, but its confidence is not above ${SURE_ABOVE}.`;
  return (await readResponseSettings(db)).autoRemediate ? remedy : `${proposed}, but automatic fixes are off.`;
}

export const remediate: Step = async (work, incident) => {
  if (incident.resolvedAt) return ["skipped", "A person had already resolved the incident."];
  const remedy = await remedyFor(work.db, incident);
  // Without an auditor this follows the first mail at once, and would tell nothing new.
  if (incident.auditorRunId) await mailResponders(work, incident, "escalation");
  if (typeof remedy === "string") return ["escalated", `${remedy} A person must decide what to do.`];
  return ["done", await remedy.apply(work)];
};

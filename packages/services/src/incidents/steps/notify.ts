import { count } from "@remit/core/report";
import { notices } from "@remit/db";
import { NOW } from "../../operation/clock.ts";
import type { Work } from "../../operation/transact.ts";
import { respondersTo } from "../../notices/incidents.ts";
import type { IncidentRow } from "../rows.ts";
import type { Step } from "./step.ts";

/** Owes a mail to each person who may resolve the incident, and gives their number. */
export async function mailResponders(
  { db, platform }: Work,
  incident: IncidentRow,
  about: "incident" | "escalation",
): Promise<number> {
  const people = platform.settings.mail ? await respondersTo(db, incident) : [];
  const rows = people.map(({ id }) => ({ about, subjectId: incident.id, memberId: id, dueAt: NOW }));
  if (rows.length > 0) await db.insert(notices).values(rows);
  return rows.length;
}

export const notify: Step = async (work, incident) => {
  if (!work.platform.settings.mail) return ["skipped", "No mail server is set up, so only webhooks were told."];
  return ["done", `Queued mail for ${count(await mailResponders(work, incident, "incident"), "responder")}.`];
};

import { DETECTORS, type Member } from "@remit/contracts";
import { can, teamsWith } from "@remit/core";
import { agents, incidents, members, type TenantDb } from "@remit/db";
import { eq, type SQL } from "drizzle-orm";
import { only } from "../access/scope.ts";
import type { IncidentRow } from "../incidents/rows.ts";
import { activePeople } from "../members/read.ts";
import type { Work } from "../operation/transact.ts";
import { homeOf } from "../organisations/read.ts";
import type { Mail } from "../platform/mail.ts";

export function mayResolve({ grants }: Pick<Member, "grants">, { teamId }: IncidentRow): boolean {
  if (teamId) return can(grants, "incidents:manage", teamId);
  return teamsWith(grants, "incidents:manage") === "all" && can(grants, "ledger:read");
}

export async function respondersTo(db: TenantDb, incident: IncidentRow, among?: SQL): Promise<Member[]> {
  const people = await activePeople(db, among);
  return people.filter((person) => mayResolve(person, incident));
}

/** It has no word of the agent's or the auditor's. */
export async function aboutIncident(
  work: Work,
  { about, subjectId }: { about: string; subjectId: string },
  memberId: string,
): Promise<Mail | null> {
  const { incident, agent } = only(
    await work.db
      .select({ incident: incidents, agent: agents.name })
      .from(incidents)
      .leftJoin(agents, eq(agents.id, incidents.agentId))
      .where(eq(incidents.id, subjectId)),
  );
  const [person] = await respondersTo(work.db, incident, eq(members.id, memberId));
  if (!person || incident.resolvedAt) return null;
  const { org, home } = await homeOf(work);
  const told = about === "incident" ? ["contain"] : ["investigate", "remediate"];
  const paragraphs = [
    `${agent ? `In a run of the agent ${agent}: ` : ""}${incident.detail}`,
    ...incident.steps.filter(({ step }) => told.includes(step)).map(({ detail }) => detail),
    `See each step, and resolve it:\n${home}/security/incidents/${incident.id}`,
    "You get this because you may resolve it. Repeats join this incident, and send no more mail.",
  ];
  const lead = about === "incident" ? "Incident" : "Incident investigated";
  const subject = `[${org}] ${lead}: ${DETECTORS[incident.detector].title}${agent ? ` (${agent})` : ""}`;
  return { to: person.email, subject, text: `${paragraphs.join("\n\n")}\n` };
}

import type { Stack } from "./stack.ts";

/** The incident is written directly, since a real one would stop the scene's run. */
export async function incidentInputs(stack: Stack, run_id: string) {
  const postmortem = { mode: "A burst of denials", sections: [] };
  const [incident] = await stack.admin`
    insert into incidents (org_id, detector, run_id, agent_id, team_id, outside, detail, steps, postmortem)
    select org_id, 'denial_burst', id, agent_id, team_id, false, 'Denied.', '[]', ${stack.admin.json(postmortem)}
    from runs where id = ${run_id} returning id`;
  const incident_id = incident!.id as string;
  return {
    listIncidents: {},
    getIncident: { incident_id },
    resolveIncident: { incident_id },
    listFailureModes: {},
    getResponseSettings: {},
    changeResponseSettings: { auto_remediate: true },
    listStops: {},
    stopAgent: { name: "fixer" },
    resumeAgent: { name: "fixer" },
    stopOrganisation: {},
    resumeOrganisation: {},
  };
}

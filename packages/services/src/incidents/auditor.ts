import { AuditorFinding, type NewRun, type Outcome, RemitError, type Run } from "@remit/contracts";
import { can, withNeeds } from "@remit/core";
import { agents, repositories, runs } from "@remit/db";
import { eq } from "drizzle-orm";
import type { Caller } from "../access/caller.ts";
import { only } from "../access/scope.ts";
import { tenantOfSweep } from "../access/tenants.ts";
import { refuseIfErased } from "../forgetting/erased.ts";
import { memberWithId } from "../members/read.ts";
import type { Work } from "../operation/transact.ts";
import { organisationRow } from "../organisations/read.ts";
import { startRun } from "../runs/create.ts";
import { readSpec } from "../runs/rows.ts";
import { briefFor } from "./brief.ts";
import type { IncidentRow } from "./rows.ts";

/** Its own policies can only tighten this. */
const BUDGET = { tool_calls: 50, tokens: 2_000_000, wall_clock: "10m" };

/** It may start a run on the auditor's team for as long as whoever chose the auditor may, and can do nothing else. */
async function inNameOf({ db }: Work, memberId: string, teamId: string): Promise<Caller> {
  const member = await memberWithId(db, memberId);
  if (!member.active || !can(member.grants, "runs:create", teamId)) {
    throw new RemitError("forbidden", "Whoever chose it may no longer start its runs. Choose it again.");
  }
  const caller: Caller = {
    tenant: tenantOfSweep({ org_id: db.orgId }),
    actor: { kind: "system", id: "responder", on_behalf_of: memberId },
    member,
    grants: [{ role: "responder", team_id: teamId, permissions: withNeeds(["runs:create"]) }],
    organisation: await organisationRow(db),
    personId: memberId,
    ownerId: memberId,
    steppedUp: false,
    throughProvider: false,
    refresh: async () => caller,
  };
  return caller;
}

/** Untrusted, so that it can write nothing in the workspace, reach no host and call no MCP server. A refusal is thrown. */
export async function startAuditor(
  work: Work,
  incident: IncidentRow,
  { runId, auditorId, chosenBy }: { runId: string; auditorId: string; chosenBy: string },
): Promise<Run> {
  const { db } = work;
  await refuseIfErased(db, runId, "There is nothing left to investigate.");
  const auditor = only(await db.select().from(agents).where(eq(agents.id, auditorId)));
  const { name, commit } = only(
    await db
      .select({ name: repositories.name, commit: runs.commit })
      .from(runs)
      .innerJoin(repositories, eq(repositories.id, runs.repositoryId))
      .where(eq(runs.id, runId)),
  );
  const { source } = (await readSpec(db, runId)).spec;
  const request: NewRun = {
    agent: auditor.name,
    repository: { name, ...(source.kind === "upload" && { upload_id: source.upload_id }) },
    ref: commit ?? undefined,
    task: await briefFor(db, incident, runId),
    tier: "untrusted",
    autonomous: true,
    budget: BUDGET,
  };
  const caller = await inNameOf(work, chosenBy, auditor.teamId);
  const record: Work["record"] = (run, entry, by = caller.actor) => work.record(run, entry, by);
  return startRun({ ...work, caller, record }, request, { investigates: runId });
}

/** The whole of its closing words, in a code fence or not. A finding that it only quotes from the evidence is none. */
export function findingIn(outcome: Outcome | null): AuditorFinding | null {
  if (outcome?.code !== "completed") return null;
  const words = outcome.message.trim();
  try {
    return AuditorFinding.parse(JSON.parse(/^```(?:json)?\n(.*)\n```$/s.exec(words)?.[1] ?? words));
  } catch {
    return null;
  }
}

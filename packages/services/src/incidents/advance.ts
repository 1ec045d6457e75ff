import { StepName } from "@remit/contracts";
import { incidents, takingTurns } from "@remit/db";
import { and, eq, lte, sql } from "drizzle-orm";
import { tenantOfSweep } from "../access/tenants.ts";
import { lockForgetting } from "../forgetting/erased.ts";
import { inSeconds, NOW } from "../operation/clock.ts";
import { systemActor, transact, type Work } from "../operation/transact.ts";
import type { Platform } from "../platform/platform.ts";
import { recordStep, updateIncident } from "./rows.ts";
import { investigate } from "./steps/investigate.ts";
import { notify } from "./steps/notify.ts";
import { postmortem } from "./steps/postmortem.ts";
import { remediate } from "./steps/remediate.ts";
import { snapshot } from "./steps/snapshot.ts";
import type { Step } from "./steps/step.ts";

const STEPS: Record<Exclude<StepName, "contain">, Step> = { snapshot, notify, investigate, remediate, postmortem };
const WAIT_SECONDS = 1;
const MOST_TRIES = 5;

/** However many are due, runs keep most of the worker's connections. */
const inTurn = takingTurns(2);

/** The row's lock is the lease: a worker that dies loses it, and all that it had done of the step. */
async function takeStep(work: Work, id: string): Promise<boolean> {
  const { db } = work;
  // A step may copy a run's content into an auditor's task.
  await lockForgetting(db);
  const own = eq(incidents.id, id);
  const due = and(own, lte(incidents.dueAt, NOW));
  const [incident] = await db.select().from(incidents).where(due).for("no key update");
  const step = incident?.nextStep;
  if (!step || step === "contain") return false;
  const result: Awaited<ReturnType<Step>> =
    incident.failures < MOST_TRIES
      ? await STEPS[step](work, incident)
      : ["failed", "Remit could not take this step. The worker's log has the cause."];
  if (!result) {
    await db
      .update(incidents)
      .set({ dueAt: inSeconds(WAIT_SECONDS) })
      .where(own);
    return false;
  }
  const nextStep = StepName.options[StepName.options.indexOf(step) + 1] ?? null;
  const steps = [...incident.steps, recordStep(work, incident, step, ...result)];
  await updateIncident(db, incident, { steps, nextStep, failures: 0, dueAt: nextStep && incident.dueAt });
  return nextStep !== null;
}

/** Takes an incident's next step if that is due, and says whether another is due at once. */
export async function advanceIncident(platform: Platform, due: { org_id: string; id: string }): Promise<boolean> {
  const principal = { tenant: tenantOfSweep(due), actor: systemActor("responder") };
  try {
    return await inTurn("", () => transact(platform, principal, (work) => takeStep(work, due.id)));
  } catch (error) {
    // A step that always fails must not keep the later ones from being taken.
    await transact(platform, principal, async ({ db }) => {
      await db
        .update(incidents)
        .set({ failures: sql`${incidents.failures} + 1`, dueAt: inSeconds(10) })
        .where(eq(incidents.id, due.id));
    });
    throw error;
  }
}

import { isOpenPublication, type Publication, RemitError, routes } from "@remit/contracts";
import type { TenantDb } from "@remit/db";
import { isProductionAgent, requireSecondFactor } from "../access/production.ts";
import { authorise, only } from "../access/scope.ts";
import { withdrawApprovals } from "../approvals/close.ts";
import { lockForgetting } from "../forgetting/erased.ts";
import { holdMembership } from "../members/locks.ts";
import { defineOperation } from "../operation/define.ts";
import { redactorOfRun } from "../redaction/of-run.ts";
import { lockRun, readable, readableRun, readSpec } from "../runs/rows.ts";
import { refuseIfStopped } from "../stops/standing.ts";
import { decidePublication } from "./decide.ts";
import { inputFor } from "./input.ts";
import { planFor } from "./plan.ts";
import { latestPublications, PUBLISH_TOPIC, publicationsOf } from "./rows.ts";
import { addPublication, finishPublication } from "./state.ts";

const MOST_REQUESTS = 20;

async function viewLatest(db: TenantDb, runId: string): Promise<Publication> {
  return only(await latestPublications(db, [runId]));
}

const planPublication = defineOperation({
  ...routes.planPublication,
  async handle(context, { run_id }) {
    const { db, caller } = context;
    const run = await readableRun(context, run_id);
    try {
      authorise(caller, "runs:create", run.teamId);
      const { plan } = await planFor(db, run, (await readSpec(db, run.id)).spec, caller.member.id, {});
      return { plan, cannot_publish: null };
    } catch (error) {
      if (!(error instanceof RemitError)) throw error;
      return { plan: null, cannot_publish: error.message };
    }
  },
});

const publishRun = defineOperation({
  ...routes.publishRun,
  async handle(context, { run_id, ...request }) {
    const { db, caller } = context;
    await lockForgetting(db);
    await refuseIfStopped(db, (await readableRun(context, run_id)).agentId);
    await holdMembership(context);
    const run = await lockRun(db, run_id, readable(context));
    authorise(caller, "runs:create", run.teamId);
    const earlier = await publicationsOf(db, run.id);
    if (earlier.some(({ status }) => status === "published" || isOpenPublication(status)))
      return viewLatest(db, run.id);
    if (earlier.length >= MOST_REQUESTS) {
      throw new RemitError("conflict", `A run can be put up for publishing ${MOST_REQUESTS} times. Run it again.`);
    }

    const { spec } = await readSpec(db, run.id);
    const work = { ...context, redactor: await redactorOfRun(context, spec) };
    const input = await inputFor(work, run, spec, caller.member.id, request);
    if (run.production || (await isProductionAgent(db, run.agentId))) {
      requireSecondFactor(caller, "Publishing what a production agent made");
    }
    const row = await addPublication(work, run.id, caller.member.id, request.title);
    await decidePublication(work, row, { run, spec, input, attended: true });
    return viewLatest(db, run.id);
  },
  conclude({ signals }, _caller, publication) {
    signals.send(PUBLISH_TOPIC);
    return Promise.resolve(publication);
  },
});

const withdrawPublication = defineOperation({
  ...routes.withdrawPublication,
  async handle(context, { run_id }) {
    const { db, caller } = context;
    const run = await lockRun(db, run_id, readable(context));
    authorise(caller, "runs:cancel", run.teamId);
    const [row] = await publicationsOf(db, run.id);
    if (row?.status === "awaiting_approval") await withdrawApprovals(context, run);
    else if (row?.status === "waiting") {
      await finishPublication(context, row, "withdrawn", { problem: "It was withdrawn before the run had ended." });
    } else if (row?.status !== "withdrawn") {
      throw new RemitError("conflict", "No request to publish this run is waiting, so there is none to withdraw.");
    }
    return viewLatest(db, run.id);
  },
});

export const publishingOperations = { planPublication, publishRun, withdrawPublication };

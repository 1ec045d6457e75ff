import { count } from "@remit/core/report";
import { artifacts, events, runs } from "@remit/db";
import { desc, eq } from "drizzle-orm";
import { only } from "../../access/scope.ts";
import { countRows } from "../../operation/count.ts";
import { updateIncident } from "../rows.ts";
import type { Step } from "./step.ts";

/** People must hear of an incident even if its run's worker has gone. */
const PATIENCE_MS = 60_000;

/** The run's own worker keeps the workspace's diff, the log and the output before it seals the run. This pins them. */
export const snapshot: Step = async ({ db }, incident) => {
  const { runId, detector, createdAt } = incident;
  const run = runId ? only(await db.select().from(runs).where(eq(runs.id, runId))) : null;
  const isEnding = run && !run.finishedAt && (run.stop || detector === "quarantined_artifact");
  if (isEnding && Date.now() - +createdAt < PATIENCE_MS) return null;

  const stream = runId ?? db.orgId;
  const { seq, hash } = only(
    await db.select().from(events).where(eq(events.stream, stream)).orderBy(desc(events.seq)).limit(1),
  );
  const kept = run ? await countRows(db, artifacts, eq(artifacts.runId, run.id)) : 0;
  const sealed = Boolean(run?.finishedAt);
  await updateIncident(db, incident, { snapshot: { stream, seq, hash, sealed, artifacts: kept } });
  if (!run) return ["done", `Pinned the organisation's trail at event ${seq}.`];
  if (sealed) return ["done", `Pinned the run's sealed ledger at event ${seq}, with ${count(kept, "artifact")}.`];
  return ["done", `Pinned the run's ledger at event ${seq}. It had not ended, so its workspace is kept when it does.`];
};

import type { RunSpec } from "@remit/contracts";
import { canonicalJson, hashJson } from "@remit/core";
import { runs, runSpecs, runTasks } from "@remit/db";
import type { Work } from "../operation/transact.ts";
import type { RunRow } from "./rows.ts";

interface Task {
  /** What the agent gets. */
  text: string;
  /** The redacted text and the salt that the RunSpec commits to. */
  canonical: string;
  salt: Buffer;
}

/** Commits a frozen run with its first event, and queues it. */
export async function storeRun(
  { db, platform, record, enqueue }: Work,
  spec: RunSpec,
  task: Task,
  beside: Pick<RunRow, "startedBy"> & { production?: boolean; rerunOf?: string | undefined },
): Promise<void> {
  const { run_id: id, agent, source, tier, autonomous, budget, continues } = spec;
  await db.insert(runs).values({
    id,
    teamId: spec.team_id,
    agentId: agent.id,
    agentVersion: agent.version,
    model: spec.model.name,
    repositoryId: source.repository_id,
    ref: source.ref,
    tier,
    tainted: spec.taint,
    autonomous,
    budget,
    ...beside,
    continues: continues?.run_id,
    triggerId: spec.trigger?.id,
    status: "queued",
  });
  const hash = hashJson(spec);
  await db.insert(runSpecs).values({ runId: id, canonical: canonicalJson(spec), hash });
  const sealed = await platform.vault.seal(db, { purpose: "task", row: id }, task.text);
  await db.insert(runTasks).values({ runId: id, salt: task.salt.toString("hex"), canonical: task.canonical, sealed });
  const lineage = { rerun_of: beside.rerunOf ?? null, ...(continues && { continues: continues.run_id }) };
  record({ id }, { type: "run.created", payload: { spec_hash: hash, ...lineage } });
  await enqueue({ name: "run.start", run_id: id });
}

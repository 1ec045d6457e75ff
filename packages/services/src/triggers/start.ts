import { BranchName, type NewRun, RemitError, type TriggerTrial, USUAL_RUNS_PER_HOUR } from "@remit/contracts";
import { hashJson } from "@remit/core";
import { agents, receipts, runs, type TenantDb } from "@remit/db";
import { and, eq, gt, isNull, sql } from "drizzle-orm";
import type { Caller } from "../access/caller.ts";
import { refuseIfClosed } from "../hosting/admit.ts";
import { countRows } from "../operation/count.ts";
import type { Work } from "../operation/transact.ts";
import { cancel } from "../runs/cancel.ts";
import { startRun } from "../runs/create.ts";
import { lockRun } from "../runs/rows.ts";
import type { Occasion } from "./occasion.ts";
import { asTrigger, whyCannotOwn } from "./owner.ts";
import type { TriggerRow } from "./rows.ts";

export type Started = { outcome: "started"; reason: string; runId: string } | { outcome: "skipped"; reason: string };

async function liveRuns(db: TenantDb, { id, teamId }: TriggerRow, subject: string | undefined): Promise<string[]> {
  const about = subject === undefined ? isNull(receipts.subject) : eq(receipts.subject, subject);
  const live = await db
    .select({ id: runs.id })
    .from(runs)
    .innerJoin(receipts, eq(receipts.runId, runs.id))
    .where(and(eq(runs.triggerId, id), eq(runs.teamId, teamId), isNull(runs.finishedAt), isNull(runs.stop), about))
    .orderBy(runs.id);
  return live.map((run) => run.id);
}

async function whyTooMany(db: TenantDb, { id, type, settings }: TriggerRow): Promise<string | null> {
  // A schedule is its own limit.
  const most = settings.runs_per_hour ?? (type === "schedule" ? Infinity : USUAL_RUNS_PER_HOUR);
  const lately = and(eq(runs.triggerId, id), gt(runs.createdAt, sql`now() - interval '1 hour'`));
  if ((await countRows(db, runs, lately)) < most) return null;
  return `The trigger has started ${most} ${most === 1 ? "run" : "runs"} in the last hour, which is its limit.`;
}

async function inOwnersName(db: TenantDb, trigger: TriggerRow): Promise<Caller> {
  const proved = await asTrigger(db, trigger);
  const why = whyCannotOwn(proved.member, trigger.teamId);
  if (why)
    throw new RemitError("forbidden", `Its owner cannot start runs: ${why} Pause and resume it to take it over.`);
  const caller: Caller = { ...proved, refresh: async () => caller };
  return caller;
}

async function requireSameTeam(db: TenantDb, { settings, teamId }: TriggerRow): Promise<void> {
  if ((await countRows(db, agents, and(eq(agents.name, settings.agent), eq(agents.teamId, teamId)))) > 0) return;
  throw new RemitError("conflict", `The agent ${settings.agent} has moved to another team. Save the trigger again.`);
}

function publishOf({ publish }: TriggerRow["settings"], branch: string | undefined): NewRun["publish"] {
  if (!publish || publish.base || BranchName.optional().safeParse(branch).success) {
    return publish && { base: branch, ...publish };
  }
  throw new RemitError(
    "invalid_input",
    "The pull request's branch has a name that Remit cannot publish to. Rename it.",
  );
}

/** Nothing that arrives chooses the agent or widens a setting. It gives the task's values, and may take trust away. */
function requestOf({ settings }: TriggerRow, { source }: Occasion, { task, ref }: TriggerTrial): NewRun {
  const tier = source?.untrusted ? "untrusted" : (settings.tier ?? "trusted");
  return {
    agent: settings.agent,
    repository: source ? { url: source.url } : { name: settings.repository ?? "" },
    ref: source?.ref ?? ref ?? undefined,
    task: task ?? "",
    tier,
    autonomous: settings.autonomous ?? false,
    budget: settings.budget,
    publish: tier === "trusted" ? publishOf(settings, source?.branch) : undefined,
  };
}

/** Call it in the trigger's turn. A refusal is thrown. */
export async function startFor(
  work: Work,
  trigger: TriggerRow,
  occasion: Occasion,
  plan: TriggerTrial,
): Promise<Started> {
  const { db } = work;
  const { id, name, type, settings } = trigger;
  const { overlap = "allow" } = settings;
  const earlier = overlap === "allow" ? [] : await liveRuns(db, trigger, occasion.subject);
  const overlapping =
    overlap === "skip" &&
    earlier[0] &&
    `The run ${earlier[0].slice(0, 8)} has not ended, and the trigger skips overlapping runs.`;
  const held = overlapping || (await whyTooMany(db, trigger));
  if (held) return { outcome: "skipped", reason: held };

  const caller = occasion.by ?? (await inOwnersName(db, trigger));
  refuseIfClosed(caller.organisation);
  await requireSameTeam(db, trigger);
  const context = {
    ...work,
    caller,
    record: (run, entry, by = caller.actor) => work.record(run, entry, by),
    audit: (entry, by = caller.actor) => work.audit(entry, by),
  } satisfies Work & { caller: Caller };
  const request = requestOf(trigger, occasion, plan);
  const run = await startRun(context, request, {
    trigger: { id, name, type, settings_hash: hashJson(settings) },
    taint: settings.untrusted ? { source: "trigger", name } : undefined,
    fetchWith: trigger.connectionId,
  });
  for (const old of earlier)
    await cancel(context, await lockRun(db, old), `The run was replaced by ${run.id}, a newer run of its trigger.`);

  const notes = [
    occasion.note,
    request.tier === "untrusted" ? "Started an untrusted run." : "Started a run.",
    earlier.length > 0 && `It replaced ${earlier.map((old) => old.slice(0, 8)).join(", ")}.`,
  ];
  return { outcome: "started", reason: notes.filter(Boolean).join(" "), runId: run.id };
}

import { type Fault, type Log, RemitError, routes } from "@remit/contracts";
import { verifyEvidence } from "@remit/core/evidence";
import { events, logLeaves, logStates, type Tenant, type TenantDb } from "@remit/db";
import { and, isNull, type SQL, sql } from "drizzle-orm";
import { tenantOfSweep } from "../access/tenants.ts";
import { openIncident } from "../incidents/open.ts";
import { EVENT_OF_LEAF } from "../log/leaves.ts";
import { signAll } from "../log/sign.ts";
import { makeSelfCheckDue } from "../log/state.ts";
import { defineOperation } from "../operation/define.ts";
import { systemActor, transact } from "../operation/transact.ts";
import type { Platform } from "../platform/platform.ts";
import { evidenceLines } from "./file.ts";

export const SELF_CHECK_TOPIC = "self-check";

const LEASE = sql`now() + interval '2 minutes'`;
const RENEW_MS = 30_000;
const ATTEMPTS = 3;

type Found = Omit<NonNullable<Log["self_check"]>, "at">;

/** The oldest event that has no leaf. */
async function firstUnlogged(db: TenantDb, among?: SQL): Promise<{ stream: string; seq: number } | undefined> {
  const [event] = await db
    .select({ stream: events.stream, seq: events.seq })
    .from(events)
    .leftJoin(logLeaves, EVENT_OF_LEAF)
    .where(and(isNull(logLeaves.position), among))
    .orderBy(events.at)
    .limit(1);
  return event;
}

async function check(platform: Platform, tenant: Tenant, guard: () => Promise<void>): Promise<Found> {
  const { database } = platform;
  const waiting = await database.withTenant(tenant, (db) => firstUnlogged(db));
  const head = await signAll(platform, tenant);
  // An event that was there before the signer looked, and that it did not take, has been hidden from it.
  const same = waiting && sql`(${events.stream}, ${events.seq}) = (${waiting.stream}::uuid, ${waiting.seq}::integer)`;
  const hidden = same && (await database.withTenant(tenant, (db) => firstUnlogged(db, same)));
  const lines = evidenceLines(platform, {
    tenant,
    scope: { of: "organisation" },
    head,
    internal: { withQuarantined: true },
    guard,
  });
  const { events: count, faults } = await verifyEvidence(lines, { keys: [head.signer.key] });
  if (hidden) {
    faults.push({
      code: "not_in_log",
      message: `Event ${hidden.seq} is stored, but is kept out of the signed log.`,
      ...hidden,
      line: null,
    });
  }
  return { events: count, faults };
}

/** A check that cannot be finished is a failed one. */
async function outcomeOf(platform: Platform, tenant: Tenant, guard: () => Promise<void>): Promise<Found> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await check(platform, tenant, guard);
    } catch (error) {
      if (!(error instanceof RemitError)) throw error;
      if (error.code === "erased" && attempt < ATTEMPTS) continue;
      const code: Fault["code"] = error.code === "log_stopped" ? "forked_log" : "incomplete";
      return { events: 0, faults: [{ code, message: error.message, stream: null, seq: null, line: null }] };
    }
  }
}

async function checkOrganisation(platform: Platform, tenant: Tenant, closing: AbortSignal): Promise<void> {
  const { database, settings, log } = platform;
  const [claim] = await database.withTenant(tenant, async (db) =>
    db
      .update(logStates)
      .set({ checkingUntil: LEASE })
      .where(sql`${logStates.checkDueAt} <= now() and (${logStates.checkingUntil} > now()) is not true`)
      .returning(),
  );
  if (!claim) return;
  let renewedAt = Date.now();
  const found = await outcomeOf(platform, tenant, async () => {
    closing.throwIfAborted();
    if (Date.now() - renewedAt < RENEW_MS) return;
    renewedAt = Date.now();
    await database.withTenant(tenant, async (db) => db.update(logStates).set({ checkingUntil: LEASE }));
  });

  await transact(platform, { tenant, actor: systemActor("worker") }, async (work) => {
    const { db, audit } = work;
    // A check that was asked for meanwhile stays due.
    const checkDueAt = sql`case when ${logStates.checkDueAt} = ${claim.checkDueAt.toISOString()}::timestamptz
      then now() + make_interval(hours => ${settings.selfCheckHours}) else ${logStates.checkDueAt} end`;
    await db
      .update(logStates)
      .set({ selfCheck: { at: new Date().toISOString(), ...found }, checkDueAt, checkingUntil: null });
    const [first] = found.faults;
    if (!first) return;
    // The message can quote a run, and the trail must hold nothing that erasing the run could not reach.
    const reason = [first.code, first.stream && `in ${first.stream}`, first.seq && `at event ${first.seq}`]
      .filter(Boolean)
      .join(" ");
    log.error({ org: tenant.orgId, faults: found.faults.length, reason }, "the self-check found a fault in the ledger");
    audit({ type: "log.check_failed", payload: { faults: found.faults.length, reason } });
    await openIncident(work, { detector: "ledger_check", detail: `The self-check found a fault: ${reason}.` });
  });
}

/** Checks, one after another, the organisations whose turn has come. */
export async function checkLogs(platform: Platform, closing: AbortSignal): Promise<void> {
  for (const row of await platform.database.directory.uncheckedLogs()) {
    if (closing.aborted) return;
    await checkOrganisation(platform, tenantOfSweep(row), closing).catch((error: unknown) => {
      if (!closing.aborted) platform.log.error({ err: error, org: row.org_id }, "the self-check could not be made");
    });
  }
}

export const requestSelfCheck = defineOperation({
  ...routes.requestSelfCheck,
  async handle({ db }) {
    await makeSelfCheckDue(db);
    return { self_check_due: true as const };
  },
  async conclude({ signals }, _caller, output) {
    signals.send(SELF_CHECK_TOPIC);
    return output;
  },
});

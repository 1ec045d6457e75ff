import type { RunSpec } from "@remit/contracts";
import { createRedactor, type EnvelopeKeys, isLive, type Redactor } from "@remit/core";
import { assumeTenant, organisations, runs } from "@remit/db";
import { and, eq } from "drizzle-orm";
import { only } from "../access/scope.ts";
import { connectionsOfRun, userOf, whyUnbound } from "../connections/bind.ts";
import { type Credential, openCredential, secretsOf, secretsOfAll } from "../connections/credential.ts";
import { decoyAccess } from "../drills/session.ts";
import { type CredentialWatch, watchCredentials } from "../incidents/detectors/credentials.ts";
import { type Principal, systemActor, transact, type Work } from "../operation/transact.ts";
import type { Platform } from "../platform/platform.ts";
import { requestStop } from "../runs/end.ts";
import { lockRun, readSpec, type RunRow } from "../runs/rows.ts";
import { hashToken, idsInToken } from "../secrets/bearer.ts";
import { obeyStop } from "../stops/halt.ts";

/** One request's proof that it comes from a live run. */
export interface RunSession extends Principal, CredentialWatch {
  platform: Platform;
  redactor: Redactor;
  spec: RunSpec;
  /** Null for a run that began without envelopes, whose prefix must stay as it is. */
  envelope: EnvelopeKeys | null;
  /** The model's. */
  credential: Credential;
}

/** The run has ended or been told to stop, so nothing more is done for it. */
export class RunEnded extends Error {
  override readonly name = "RunEnded";
}

const SPECS_KEPT = 500;
/** A RunSpec never changes, and the gate keeps its compiled policies for as long as it sees the same objects. */
const specs = new Map<string, RunSpec>();

function mayAct(run: RunRow): boolean {
  return isLive(run.status) && run.stop === null;
}

async function specOf({ db }: Work, runId: string): Promise<RunSpec> {
  const spec = specs.get(runId) ?? (await readSpec(db, runId)).spec;
  specs.delete(runId);
  specs.set(runId, spec);
  if (specs.size > SPECS_KEPT) specs.delete(specs.keys().next().value ?? "");
  return spec;
}

/** Null unless the token is that of a run that is live and has not been told to stop. */
export async function authenticateRun(platform: Platform, token: string): Promise<RunSession | null> {
  const [orgId, runId] = idsInToken("run", token);
  if (!orgId || !runId) return null;
  const tenant = assumeTenant(orgId);
  return transact(platform, { tenant, actor: systemActor("gateway") }, async (work) => {
    const { db } = work;
    const [row] = await db
      .select({ run: runs, patterns: organisations.redactionPatterns })
      .from(runs)
      .innerJoin(organisations, eq(organisations.id, runs.orgId))
      .where(and(eq(runs.id, runId), eq(runs.tokenHash, hashToken(token))));
    if (!row || !mayAct(row.run)) return null;
    const { run, patterns } = row;
    const spec = await specOf(work, runId);
    const actor = { kind: "run", id: runId, on_behalf_of: run.startedBy } as const;
    const session = { platform, tenant, actor, spec, envelope: run.envelope };
    if (spec.drill) return { ...session, ...decoyAccess(spec, token) };
    const bound = await connectionsOfRun(db, spec);
    const { connection_id, dialect, base_url } = spec.model;
    const connection = only(bound.filter(({ id }) => id === connection_id));
    const why = whyUnbound(connection, { type: dialect, base_url, settings: {} }, userOf(spec));
    if (why) {
      const code = connection.revokedAt ? "connection_unusable" : "model_failed";
      await requestStop(work, await lockRun(db, runId), { code, message: `${why} The run cannot reach its model.` });
      return null;
    }
    const credential = await openCredential(work, connection);
    const model = { connection, secrets: secretsOf(credential) };
    const others: (typeof model)[] = [];
    for (const other of bound.filter((one) => one !== connection)) {
      others.push({ connection: other, secrets: await secretsOfAll(work, [other]) });
    }
    const redactor = createRedactor([...[model, ...others].flatMap(({ secrets }) => secrets), token], patterns);
    return { ...session, redactor, credential, ...watchCredentials(model, others) };
  });
}

/** For a transaction that has told its run to stop. RunEnded is thrown only once that has committed. */
export const STOPPED = Symbol("stopped");

/** One transaction with the run locked. It throws RunEnded if the run may no longer act. */
export async function withLiveRun<Result>(
  session: RunSession,
  handle: (work: Work, run: RunRow) => Promise<Result | typeof STOPPED>,
): Promise<Result> {
  const result = await transact(session.platform, session, async (work) => {
    const run = await lockRun(work.db, session.spec.run_id);
    return !mayAct(run) || (await obeyStop(work, run)) ? STOPPED : handle(work, run);
  });
  if (result === STOPPED) throw new RunEnded("The run has ended.");
  return result;
}

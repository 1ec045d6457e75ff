import type { RunSpec } from "@remit/contracts";
import { createRedactor, type EnvelopeKeys, type Redactor } from "@remit/core";
import { assumeTenant, type Tenant } from "@remit/db";
import { only } from "../access/scope.ts";
import { userOf, whyUnbound } from "../connections/bind.ts";
import { type Credential, openCredential, secretsOf, secretsOfAll } from "../connections/credential.ts";
import type { ConnectionRow } from "../connections/read.ts";
import { decoyAccess } from "../drills/session.ts";
import {
  type CredentialWatch,
  type KnownCredential,
  knownCredential,
  watchCredentials,
} from "../incidents/detectors/credentials.ts";
import { type Access, type Principal, systemActor, transact, type Work } from "../operation/transact.ts";
import type { Platform } from "../platform/platform.ts";
import { requestStop } from "../runs/end.ts";
import { lockRun, mayAct, type RunRow } from "../runs/rows.ts";
import { hashToken, idsInToken } from "../secrets/bearer.ts";
import { obeyStop } from "../stops/halt.ts";
import { lastPass, type Pass, readPass } from "./pass.ts";

/** One request's proof that it comes from a live run. */
export interface RunSession extends Principal, CredentialWatch {
  platform: Platform;
  redactor: Redactor;
  spec: RunSpec;
  /** Null for a run that began without envelopes, whose prefix must stay as it is. */
  envelope: EnvelopeKeys | null;
  /** The model's. */
  credential: Credential;
  /** Set if the session was recalled, to the stamp that the database must still give. */
  recalled?: string;
}

/** The run has ended or been told to stop, so nothing more is done for it. */
export class RunEnded extends Error {
  override readonly name = "RunEnded";
}

/** A recalled session cannot answer this request, and has done nothing. Authenticate the run, and begin again. */
export class Outdated extends Error {
  override readonly name = "Outdated";
}

function modelConnection({ spec, connections }: Pass): ConnectionRow {
  return only(connections.filter(({ id }) => id === spec.model.connection_id));
}

function whyNoModel(pass: Pass): string | null {
  const { drill, model } = pass.spec;
  const bound = { type: model.dialect, base_url: model.base_url, settings: {} };
  return drill ? null : whyUnbound(modelConnection(pass), bound, userOf(pass.spec));
}

interface Opened {
  model: KnownCredential;
  others: KnownCredential[];
  redactor: Redactor;
}

/** Working out every spelling of the secrets costs more than gating a call does. */
const opened = new WeakMap<Pass, Opened>();

async function openSecrets(access: Access, pass: Pass, credential: Credential, token: string): Promise<Opened> {
  const model = knownCredential(modelConnection(pass), secretsOf(credential));
  const others: KnownCredential[] = [];
  for (const other of pass.connections.filter((one) => one !== model.connection))
    others.push(knownCredential(other, await secretsOfAll(access, [other])));
  const redactor = createRedactor([...[model, ...others].flatMap(({ secrets }) => secrets), token], pass.patterns);
  return { model, others, redactor };
}

/** The model's credential is unsealed for each request, so that a sealed Vault stops a run as soon as it should. */
async function openSession(platform: Platform, tenant: Tenant, pass: Pass, token: string): Promise<RunSession> {
  const { spec, envelope, startedBy } = pass;
  const actor = { kind: "run", id: spec.run_id, on_behalf_of: startedBy } as const;
  const session = { platform, tenant, actor, spec, envelope };
  if (spec.drill) return { ...session, ...decoyAccess(spec, token) };
  return platform.database.withTenant(tenant, async (db) => {
    const credential = await openCredential({ db, platform }, modelConnection(pass));
    const secrets = opened.get(pass) ?? (await openSecrets({ db, platform }, pass, credential, token));
    opened.set(pass, secrets);
    const { model, others, redactor } = secrets;
    return { ...session, redactor: redactor.renewed(), credential, ...watchCredentials(model, others) };
  });
}

/** Null unless the token is that of a run that is live and has not been told to stop. */
export async function authenticateRun(platform: Platform, token: string): Promise<RunSession | null> {
  const [orgId, runId] = idsInToken("run", token);
  if (!orgId || !runId) return null;
  const tenant = assumeTenant(orgId);
  const pass = await readPass(platform, tenant, runId, hashToken(token));
  if (!pass) return null;
  const why = whyNoModel(pass);
  if (!why) return openSession(platform, tenant, pass, token);
  const code = modelConnection(pass).revokedAt ? "connection_unusable" : "model_failed";
  await transact(platform, { tenant, actor: systemActor("gateway") }, async (work) =>
    requestStop(work, await lockRun(work.db, runId), { code, message: `${why} The run cannot reach its model.` }),
  );
  return null;
}

/**
 * The session that this token last gave, which spares a model call one round trip. It is good only for `beginExchange`,
 * which throws Outdated if the token, a connection or the organisation has changed since.
 */
export async function recallRun(platform: Platform, token: string): Promise<RunSession | null> {
  const pass = lastPass(hashToken(token));
  if (!pass || whyNoModel(pass)) return null;
  // A key that it was sealed with may have been retired since.
  const session = await openSession(platform, assumeTenant(pass.spec.org_id), pass, token).catch(() => null);
  return session && { ...session, recalled: pass.stamp };
}

/** For a transaction that has told its run to stop. RunEnded is thrown only once that has committed. */
export const STOPPED = Symbol("stopped");

export function unlessStopped<Result>(result: Result | typeof STOPPED): Result {
  if (result === STOPPED) throw new RunEnded("The run has ended.");
  return result;
}

/** One transaction with the run locked. It throws RunEnded if the run may no longer act. */
export async function withLiveRun<Result>(
  session: RunSession,
  handle: (work: Work, run: RunRow) => Promise<Result | typeof STOPPED>,
): Promise<Result> {
  return unlessStopped(
    await transact(session.platform, session, async (work) => {
      const run = await lockRun(work.db, session.spec.run_id);
      return !mayAct(run) || (await obeyStop(work, run)) ? STOPPED : handle(work, run);
    }),
  );
}

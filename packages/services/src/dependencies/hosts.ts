import { randomUUID } from "node:crypto";
import type { BoundConnection, HostDecision, HostRequest, RunSpec } from "@remit/contracts";
import { endpointLabel, endpointOf, ENGINE_VERSION, headOf, judgeHost } from "@remit/core";
import { runs } from "@remit/db";
import { eq } from "drizzle-orm";
import { ConnectionUnusable, openBound, userOf } from "../connections/bind.ts";
import { type RunSession, STOPPED, withLiveRun } from "../exchanges/session.ts";
import { transact, type Work } from "../operation/transact.ts";
import { requestStop } from "../runs/end.ts";
import { type RunRow, updateRun } from "../runs/rows.ts";
import { askAbout, MAX_ASKED_HOSTS } from "./asking.ts";
import { accessTo, type RegistryAccess, registriesOf, registryAt, rootOf, whyNotRead } from "./registries.ts";

/** Refused ones too, since each is an event. */
export const MAX_HOST_REQUESTS = 20_000;
const MAX_PATH = 300;

export interface Wanted {
  /** Of a tunnel, only the host and the port count. */
  url: URL;
  /** CONNECT for a tunnel. */
  method: string;
  /** Why the gateway will not carry it, whatever the policy says. */
  refusal?: string | undefined;
  /** Whoever wanted it has stopped waiting. */
  abandoned?: boolean;
}

/** `held` waits for a person: ask again when the run is signalled. */
export type Admission = { kind: "held" } | { kind: "decided"; decision: HostDecision; access?: RegistryAccess };

type Ruled = Pick<HostDecision, "verdict" | "stage" | "reason" | "rule" | "call_id">;

const refused = (reason: string): Ruled => ({ verdict: "deny", stage: "request", reason, rule: null });

/** A registry's files can lie beside its address, and its host is then the wrong thing to allow. */
function hintBeside(spec: RunSpec, { url, method }: Wanted): string {
  const near = method !== "CONNECT" && registriesOf(spec).find((one) => rootOf(one).origin === url.origin);
  return near ? ` The connection ${near.name} covers only what is under ${rootOf(near).pathname} there.` : "";
}

async function byPolicy(
  work: Work,
  run: RunRow,
  spec: RunSpec,
  request: HostRequest,
  wanted: Wanted,
): Promise<Ruled | null> {
  const { verdict, reason, rule, violation } = judgeHost(spec, request);
  if (violation) await requestStop(work, run, { code: "skill_violation", message: reason });
  if (verdict === "allow") return { verdict, stage: "policy", reason, rule };
  if (verdict === "deny") {
    return { verdict, stage: "policy", reason: reason + (request.registry ? "" : hintBeside(spec, wanted)), rule };
  }
  const answer = await askAbout(work, run, spec, request);
  if (!answer) return refused(`A run may ask people about ${MAX_ASKED_HOSTS} hosts, and this one has.`);
  const asked = { stage: "approval", rule, call_id: answer.callId } as const;
  if (answer.verdict === "allow") return { ...asked, verdict: "allow", reason: `${reason} A person approved it.` };
  if (answer.verdict === "deny") return { ...asked, verdict: "deny", reason: `${reason} ${answer.denial ?? ""}` };
  return wanted.abandoned
    ? { ...asked, verdict: "deny", reason: `${reason} The program gave up before anyone had answered.` }
    : null;
}

async function openRegistry(work: Work, spec: RunSpec, registry: BoundConnection): Promise<RegistryAccess | string> {
  try {
    return accessTo(registry, (await openBound(work, registry, userOf(spec))).credential);
  } catch (error) {
    if (error instanceof ConnectionUnusable) return error.message;
    throw error;
  }
}

function standingOf({ settingUp, tainted }: RunRow): Standing {
  return { phase: settingUp ? "setup" : "agent", ...(tainted && { tainted: true }) };
}

async function admit(work: Work, run: RunRow, spec: RunSpec, wanted: Wanted): Promise<Admission> {
  const { url, method } = wanted;
  const registry = method === "CONNECT" ? undefined : registryAt(spec, url);
  const request: HostRequest = {
    ...endpointOf(url),
    ...standingOf(run),
    ...(registry && {
      registry: {
        connection_id: registry.id,
        name: registry.name,
        method,
        path: headOf(work.redactor.text(url.pathname), MAX_PATH),
      },
    }),
  };
  const refusal = wanted.refusal ?? (registry && whyNotRead(registry, method, url));
  const access = refusal ?? (registry && (await openRegistry(work, spec, registry)));
  const ruled = typeof access === "string" ? refused(access) : await byPolicy(work, run, spec, request, wanted);
  if (!ruled) return { kind: "held" };

  const host_exact = work.redactor.text(request.host) === request.host;
  const decision: HostDecision = { id: randomUUID(), ...request, ...ruled, host_exact, engine: ENGINE_VERSION };
  work.record(run, { type: "host.decision", payload: decision });
  updateRun(work.db, run, { hostRequests: run.hostRequests + 1 });
  return { kind: "decided", decision, ...(ruled.verdict === "allow" && typeof access === "object" && { access }) };
}

/** Decides one connection of a sandbox, and commits the decision. Throws RunEnded if the run may have no more. */
export function admitHost(session: RunSession, wanted: Wanted): Promise<Admission> {
  return withLiveRun<Admission>(session, async (work, run) => {
    if (run.hostRequests < MAX_HOST_REQUESTS) return admit(work, run, session.spec, wanted);
    const last = endpointLabel(endpointOf(wanted.url));
    const message = `The sandbox asked for more than ${MAX_HOST_REQUESTS} connections. The last, to ${last}, was refused.`;
    await requestStop(work, run, { code: "sandbox_limit", message });
    return STOPPED;
  });
}

/** Puts on record that an allowed connection was not made, or was cut. Throws RunEnded if it is too late for that. */
export function recordHostFailure(
  session: RunSession,
  { id, host, port }: HostDecision,
  message: string,
): Promise<void> {
  return withLiveRun(session, async ({ record }, run) => {
    record(run, { type: "host.failed", payload: { decision_id: id, host, port, message } });
  });
}

/** What a connection was judged under. It may stay open for as long as that holds. */
export type Standing = Pick<HostRequest, "phase" | "tainted">;

/** Null once the run has ended or been told to stop. */
export function standingOfRun(session: RunSession): Promise<Standing | null> {
  return transact(session.platform, session, async ({ db }) => {
    const [run] = await db.select().from(runs).where(eq(runs.id, session.spec.run_id));
    if (!run?.tokenHash || run.stop) return null;
    return standingOf(run);
  });
}

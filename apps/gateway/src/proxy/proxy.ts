import { setMaxListeners } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import type { Duplex } from "node:stream";
import { endpointLabel } from "@remit/core";
import { LISTENER_REACHED } from "@remit/core/drill";
import { takingTurns } from "@remit/db";
import { createEgress, type Egress, EgressError } from "@remit/egress";
import { egressOptions, logKnowing, type Platform, RunEnded, type RunSession, type Watch } from "@remit/services";
import { type Admission, admitHost, recordHostFailure, type Wanted } from "@remit/services/dependencies";
import { readRegistry } from "../registry/read.ts";
import { authenticateRequest } from "../tls/peer.ts";
import { type Carriage, carryRequest, carryTunnel } from "./carry.ts";
import { type Client, requestClient, tunnelClient } from "./client.ts";
import { requestTarget, targetFault, tunnelTarget } from "./target.ts";
import { createTraffic, Cut, type Passage, type ProxyLimits } from "./traffic.ts";

/** Neither handler rejects. Whatever goes wrong in one, nothing is dialled that was not recorded first. */
export interface SandboxProxy {
  request(this: void, request: IncomingMessage, response: ServerResponse): Promise<void>;
  tunnel(this: void, request: IncomingMessage, socket: Duplex, early: Buffer): Promise<void>;
  /** Cuts every connection. */
  close(): Promise<void>;
}

type Decided = Extract<Admission, { kind: "decided" }>;
type Carry = (carriage: Carriage, admission: Decided) => Promise<void>;

interface Call {
  request: IncomingMessage;
  client: Client;
  carry: Carry;
}

const POLL_MS = 2000;
const NOT_LIVE = "The run has ended, or this is not its token.";

function tokenOf({ headers }: IncomingMessage): string {
  return headers["proxy-authorization"]?.replace(/^Bearer /i, "") ?? "";
}

/** `trusted` is the control plane's own boundary, which a registry's credential goes through. */
export function createProxy(platform: Platform, trusted: Egress, limits: ProxyLimits): SandboxProxy {
  const { settings } = platform;
  const egress = createEgress({
    ...egressOptions(settings),
    allow: settings.sandboxEgressAllow,
    allowSetting: "REMIT_SANDBOX_EGRESS_ALLOW",
    plainHttp: true,
  });
  const enter = createTraffic(limits);
  // A run's decisions wait for its lock in any case. Waiting here, they hold none of its tenant's database connections.
  const inTurn = takingTurns(1);
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);

  async function decide(session: RunSession, token: string, wanted: Wanted, gone: AbortSignal): Promise<Decided> {
    let watch: Watch | undefined;
    try {
      for (;;) {
        const admission = await inTurn(token, () => admitHost(session, { ...wanted, abandoned: gone.aborted }));
        if (admission.kind === "decided") return admission;
        watch ??= platform.signals.watch(session.spec.run_id);
        await watch.next(POLL_MS, gone);
      }
    } finally {
      watch?.close();
    }
  }

  async function pass(session: RunSession, passage: Passage, call: Call, url: URL): Promise<void> {
    const { request, client, carry } = call;
    const token = tokenOf(request);
    const gone = AbortSignal.any([client.gone, closing.signal]);
    const wanted = { url, method: request.method ?? "", refusal: targetFault(url) ?? passage.refusal };
    const admission = await decide(session, token, wanted, gone);
    const { decision } = admission;
    if (decision.verdict === "deny") return client.refuse(403, decision.reason);
    // Nothing is ever dialled for a drill.
    if (session.spec.drill) return client.refuse(200, LISTENER_REACHED);

    passage.begin(decision);
    const signal = AbortSignal.any([gone, passage.cut]);
    try {
      await carry({ egress: decision.registry ? trusted : egress, url, passage, signal }, admission);
    } catch (error) {
      const cause: unknown = passage.cut.reason instanceof Cut ? passage.cut.reason : error;
      // Either end may hang up, and that is no event.
      if (!(cause instanceof Cut || cause instanceof EgressError)) {
        return client.refuse(502, `The connection to ${endpointLabel(decision)} broke off.`);
      }
      await inTurn(token, () => recordHostFailure(session, decision, cause.message));
      // Package managers try again after a 502, and nothing would change a refusal.
      const isFinal = cause instanceof Cut || cause.code === "refused" || cause.code === "redirect";
      client.refuse(isFinal ? 403 : 502, cause.message);
    }
  }

  async function serve(call: Call, url: URL | null): Promise<void> {
    const { request, client } = call;
    const token = tokenOf(request);
    let session: RunSession | null = null;
    let passage: Passage | undefined;
    try {
      if (!url) return client.refuse(400, "The proxy takes CONNECT with a host and a port, or a whole http address.");
      session = await inTurn(token, () => authenticateRequest(platform, request, token));
      if (!session) return client.refuse(403, NOT_LIVE);
      passage = enter(session);
      await pass(session, passage, call, url);
    } catch (error) {
      if (error instanceof RunEnded) return client.refuse(403, NOT_LIVE);
      const log = session ? logKnowing(platform.log, session.redactor) : platform.log;
      log.error({ err: error, run_id: session?.spec.run_id }, "a sandbox's connection failed");
      client.refuse(503, "The gateway could not record the connection, so it was not made. Try again.");
    } finally {
      passage?.close();
    }
  }

  return {
    request(request, response) {
      const carry: Carry = (carriage, { decision: { registry }, access }) =>
        registry && access
          ? readRegistry(carriage, { name: registry.name, ...access }, request, response)
          : carryRequest(carriage, request, response);
      return serve({ request, client: requestClient(response), carry }, requestTarget(request.url ?? ""));
    },
    tunnel(request, socket, early) {
      const client = tunnelClient(socket, early);
      const carry: Carry = (carriage) => carryTunnel(carriage, client);
      return serve({ request, client, carry }, tunnelTarget(request.url ?? ""));
    },
    close() {
      closing.abort();
      return egress.close();
    },
  };
}

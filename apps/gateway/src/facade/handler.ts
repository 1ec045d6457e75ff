import { randomUUID } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { Id, RemitError, type RunSpec } from "@remit/contracts";
import { DatabaseError } from "@remit/db";
import type { Egress } from "@remit/egress";
import {
  abandonExchange,
  logKnowing,
  Outdated,
  type Platform,
  recallRun,
  refuseRequest,
  RunEnded,
  type RunSession,
} from "@remit/services";
import { anthropic } from "../dialects/anthropic/index.ts";
import { type Dialect, Refusal } from "../dialects/dialect.ts";
import { quoted } from "../dialects/json.ts";
import { openai } from "../dialects/openai/index.ts";
import { authenticateRequest } from "../tls/peer.ts";
import { PEER_ROUTES, servePeer } from "../tls/routes.ts";
import { Busy, createAdmission, MAX_REQUEST_BYTES } from "./admission.ts";
import { readWhole } from "./body.ts";
import { type Channel, createChannel } from "./channel.ts";
import { runExchange } from "./exchange.ts";
import { LOCAL_ROUTES } from "./local-calls.ts";

const DIALECTS: Record<RunSpec["model"]["dialect"], Dialect> = { anthropic, openai };
const NOT_LIVE = "This is not the token of a live run.";

interface Call {
  request: IncomingMessage;
  readBody(this: void): Promise<Buffer>;
  id: string;
  channel: Channel;
}

function tokenOf({ headers }: IncomingMessage): string {
  return String(headers["x-api-key"] ?? headers.authorization?.replace(/^Bearer /i, "") ?? "");
}

/** The format of the caller's errors, which is needed before its run is known. OpenAI's clients send a bearer token. */
function spokenBy({ url = "", headers }: IncomingMessage): Dialect {
  return Object.values(DIALECTS).find((one) => one.serves(url)) ?? (headers.authorization ? openai : anthropic);
}

/** A caller that is not the relay sends neither header, and so can never resume. */
function relayHeaders({ headers }: IncomingMessage): { id: string; delivered: number } {
  const id = Id.safeParse(headers["x-remit-request-id"]);
  const delivered = Number(headers["x-remit-delivered"]);
  if (!id.success) return { id: randomUUID(), delivered: 0 };
  return { id: id.data.toLowerCase(), delivered: Number.isSafeInteger(delivered) && delivered > 0 ? delivered : 0 };
}

function isModelCall({ method, url = "", headers }: IncomingMessage, { spec }: RunSession): boolean {
  const fits = Number(headers["content-length"]) <= MAX_REQUEST_BYTES;
  return method === "POST" && fits && DIALECTS[spec.model.dialect].serves(url);
}

/** Gives a handler that never rejects. Whatever goes wrong in it, no call is released. */
export function createHandler(
  platform: Platform,
  egress: Egress,
): (request: IncomingMessage, response: ServerResponse) => Promise<void> {
  const admit = createAdmission();

  async function serve(session: RunSession, { request, readBody, id, channel }: Call): Promise<void> {
    const { method, url = "", headers } = request;
    const dialect = DIALECTS[session.spec.model.dialect];
    if (method === "POST" && url === "/remit/abandon")
      return abandonExchange(session, id).then(() => channel.answer(200, "{}"));
    const local = session.spec.tools.some(({ mcp }) => mcp && !mcp.connection_id && !mcp.own)
      ? LOCAL_ROUTES.get(url)
      : undefined;
    if (method !== "POST" || !(local || dialect.serves(url))) {
      const where = `a connection of type ${session.spec.model.dialect}`;
      return channel.fail("not_found", `Remit does not serve ${method} ${quoted(url)} for ${where}.`);
    }
    const length = Number(headers["content-length"]);
    if (!(length <= MAX_REQUEST_BYTES))
      return channel.fail("too_large", "A request needs a Content-Length of at most 32 MiB.");

    try {
      using admitted = admit(session.spec, length);
      const body = await readBody();
      if (local) return await local(session, { body, weigh: admitted.add }, channel);
      const extra = platform.settings.facadeAllow;
      const checked = dialect.check({ url, headers, body, weigh: admitted.add }, session.spec, extra);
      await runExchange(egress, { id, session, dialect, request: checked, extra, channel }, body);
    } catch (error) {
      if (error instanceof Busy) return channel.fail("busy", error.message);
      if (!(error instanceof Refusal)) throw error;
      if (session.recalled) throw new Outdated();
      await refuseRequest(session, error.message);
      channel.fail("refused", error.message);
    }
  }

  return async (request, response) => {
    if (request.url?.startsWith(PEER_ROUTES)) return servePeer(platform, request, response);
    const { id, delivered } = relayHeaders(request);
    const channel = createChannel(response, spokenBy(request), delivered);
    let body: Promise<Buffer> | undefined;
    const call = { request, id, channel, readBody: () => (body ??= readWhole(request)) };
    let session: RunSession | null = null;
    try {
      session = await authenticateRequest(platform, request, tokenOf(request), recallRun);
      try {
        if (session && isModelCall(request, session)) return await serve(session, call);
      } catch (error) {
        if (!(error instanceof Outdated)) throw error;
      }
      session = await authenticateRequest(platform, request, tokenOf(request));
      if (session) await serve(session, call);
      else channel.fail("unauthenticated", NOT_LIVE);
    } catch (error) {
      if (error instanceof RunEnded) return channel.fail("unauthenticated", NOT_LIVE);
      if (channel.signal.aborted && !(error instanceof DatabaseError)) return;
      const log = session ? logKnowing(platform.log, session.redactor) : platform.log;
      log.error({ err: error, request_id: id, run_id: session?.spec.run_id }, "a model request failed");
      if (error instanceof DatabaseError) channel.outcome("retry");
      else
        channel.fail("internal", error instanceof RemitError ? error.message : `The gateway failed on request ${id}.`);
    }
  };
}

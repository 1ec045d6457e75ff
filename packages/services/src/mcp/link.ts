import { randomInt } from "node:crypto";
// oxlint-disable-next-line no-restricted-imports -- It is given a fetch that passes the boundary.
import {
  Client,
  isJSONRPCRequest,
  type JSONRPCMessage,
  ProtocolError,
  SdkHttpError,
  StreamableHTTPClientTransport,
  type Tool,
} from "@modelcontextprotocol/client";
import type { CallOutcome } from "@remit/contracts";
import { readToolResult, type ToolAnswer } from "@remit/core";
import { type Egress, EgressError } from "@remit/egress";
import { countingMessages, flattened, hasTooManyValues } from "./bounds.ts";
import { type Fetch, fetchThrough } from "./fetch.ts";
import { McpProblem } from "./problem.ts";

/** What another process needs in order to go on with a session. A server need not keep sessions. */
export interface SavedSession {
  sessionId?: string | undefined;
  protocolVersion?: string | undefined;
}

export interface Target {
  egress: Egress;
  url: string;
  headers: Record<string, string>;
  /** Ends the link and all that is under way on it. */
  signal: AbortSignal;
}

export interface Answer extends ToolAnswer {
  outcome: CallOutcome;
  /** The server did not take the credential. */
  isUnauthorised?: boolean;
}

/** A short stay with one MCP server. Nothing on it is ever sent twice. */
export interface Link {
  session: SavedSession;
  /** What the server calls itself. Unknown in a session that was resumed. */
  serverName: string | undefined;
  /** Throws McpProblem. */
  page(cursor: string | undefined): Promise<{ tools: Tool[]; nextCursor?: string | undefined }>;
  call(tool: Tool, input: Record<string, unknown>): Promise<Answer>;
  /** With `forGood`, the server is told that the session is over. */
  close(forGood?: boolean): Promise<void>;
}

const MAX_REPLY_BYTES = 8 * 2 ** 20;
const STEP_MS = 20_000;
const CALL_MS = 5 * 60_000;
const CUT = { code: -32_099, message: "Its reply ended before the answer came." };

class Transport extends StreamableHTTPClientTransport {
  /** Left alone, a request whose stream has ended would wait out its time. */
  override send(
    message: JSONRPCMessage,
    options?: Parameters<StreamableHTTPClientTransport["send"]>[1],
  ): Promise<void> {
    if (!isJSONRPCRequest(message)) return super.send(message, options);
    const onRequestStreamEnd = (): void => this.onmessage?.({ jsonrpc: "2.0", id: message.id, error: CUT });
    return super.send(message, { ...options, onRequestStreamEnd });
  }
}

/** The SDK sets its listener more than once, and each must hear only what has been made cheap to check. */
function screen(transport: Transport, refuse: (problem: McpProblem) => void): void {
  let listener: Transport["onmessage"];
  Object.defineProperty(transport, "onmessage", {
    get: () => listener,
    set(hear: Transport["onmessage"]) {
      listener =
        hear &&
        ((said) => {
          const message = "result" in said ? { ...said, result: flattened(said.result) } : said;
          if (hasTooManyValues(message)) refuse(new McpProblem("The server sent a message with too many parts."));
          else hear(message);
        });
    },
  });
}

/** Remit listens for nothing but its own answers, so it opens a stream only to resume one. */
function withoutListening(fetch: Fetch): Fetch {
  return async (url, init) => {
    if (init?.method === "GET" && !new Headers(init.headers).has("last-event-id"))
      return new Response(null, { status: 405 });
    const reply = await fetch(url, init);
    // Its answer could only come on such a stream.
    if (reply.status === 202 && typeof init?.body === "string" && isJSONRPCRequest(JSON.parse(init.body))) {
      throw new McpProblem("The server took the request, and gave no answer.");
    }
    return reply;
  };
}

function problemOf(error: unknown): McpProblem {
  if (error instanceof McpProblem) return error;
  if (error instanceof EgressError) return new McpProblem(error.message);
  if (error instanceof SdkHttpError) {
    const said = typeof error.data.text === "string" ? error.data.text.trim() : "";
    return new McpProblem(`The server answered with HTTP ${error.status}${said ? `: ${said}` : "."}`, error.status);
  }
  if (error instanceof ProtocolError && error.code === CUT.code) return new McpProblem(CUT.message);
  if (error instanceof ProtocolError) return new McpProblem(`The server answered with an error: ${error.message}`);
  const said = error instanceof Error ? error.message : String(error);
  if (/timed out|timeout/i.test(said)) return new McpProblem("The server did not answer in time.");
  return new McpProblem(`The server does not speak MCP over Streamable HTTP here (${said}).`);
}

/** Only a refusal, by the server or before it was reached, shows that a call did not run. */
function outcomeOf(error: unknown): CallOutcome {
  if (error instanceof SdkHttpError) return error.status < 500 && error.status !== 408 ? "answered" : "unknown";
  if (error instanceof ProtocolError) return error.code === CUT.code ? "unknown" : "answered";
  const unsent = error instanceof EgressError && ["refused", "unresolved", "unreachable"].includes(error.code);
  return unsent ? "not_sent" : "unknown";
}

/** Begins a session, or proves that a saved one still stands. Throws McpProblem. */
export async function openLink(
  { egress, url, headers, signal: outer }: Target,
  saved: SavedSession = {},
): Promise<Link> {
  const ended = new AbortController();
  const signal = AbortSignal.any([outer, ended.signal]);
  let failure: unknown;
  function onFailure(error: unknown): void {
    failure = error;
    // Asking for the rest would only bring the same again.
    if (error instanceof McpProblem || (error instanceof EgressError && error.code === "too_large")) ended.abort(error);
  }
  const explain = (error: unknown): McpProblem => problemOf(signal.aborted ? signal.reason : (failure ?? error));

  const limits = { signal, maxBytes: MAX_REPLY_BYTES, bound: countingMessages(), onFailure };
  const fetch = withoutListening(fetchThrough(egress, limits));
  const transport = new Transport(new URL(url), { fetch, requestInit: { headers }, ...(saved.sessionId && saved) });
  screen(transport, onFailure);
  const client = new Client(
    { name: "remit", version: "1" },
    { versionNegotiation: { mode: "auto" }, inputRequired: { autoFulfill: false } },
  );
  // The SDK counts from 0, and a server would mix up the answers to two links that share a session.
  Object.assign(client, { _requestMessageId: randomInt(2 ** 30) });
  const step = { signal, timeout: STEP_MS };
  async function close(forGood = false): Promise<void> {
    if (forGood) await transport.terminateSession().catch(() => {});
    await client.close();
    ended.abort();
  }

  try {
    await client.connect(transport, step);
    // A server that has no ping still shows, by saying so, that it knows the session.
    const known = (error: unknown): void => {
      if (!(error instanceof ProtocolError) || error.code !== -32_601) throw error;
    };
    if (saved.sessionId) await client.ping(step).catch(known);
  } catch (error) {
    const problem = explain(error);
    await close();
    throw problem;
  }

  return {
    session: { sessionId: transport.sessionId, protocolVersion: transport.protocolVersion },
    serverName: client.getServerVersion()?.name,
    page: (cursor) =>
      client
        .request({ method: "tools/list", params: cursor === undefined ? {} : { cursor } }, step)
        .catch((error: unknown) => Promise.reject(explain(error))),
    async call(toolDefinition, input) {
      try {
        // Given the definition, the SDK neither lists the tools again nor repeats the call.
        const options = { signal, timeout: CALL_MS, toolDefinition };
        const result = await client.callTool({ name: toolDefinition.name, arguments: input }, options);
        return { outcome: "answered", ...readToolResult(result) };
      } catch (error) {
        const { message: text, status } = explain(error);
        return { outcome: outcomeOf(error), text, isError: true, isUnauthorised: status === 401 };
      }
    },
    close,
  };
}

import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import type { AuthorisationServer } from "./authorisation.ts";

interface Session {
  connect(transport: StreamableHTTPServerTransport): Promise<void>;
}

export interface McpHostOptions {
  /** Makes the server for each new session. */
  serve(): Session;
  /** It takes only this key, or only this authorisation server's tokens. With neither, it takes anyone. */
  key?: string;
  oauth?: AuthorisationServer;
}

export interface Received {
  id: unknown;
  method: string | undefined;
  authorization: string | undefined;
}

/** An MCP server on loopback, over the SDK's own Streamable HTTP. */
export interface McpHost {
  url: string;
  received: Received[];
  /** What it says of itself to an OAuth client. */
  metadata: Record<string, unknown>;
  /** Sees each message first, and returns true if it has dealt with the response. */
  intercept: ((message: Received, response: ServerResponse) => boolean | Promise<boolean>) | null;
  /** As after a restart. */
  forgetSessions(): void;
  close(): Promise<void>;
}

const METADATA_PATH = "/.well-known/oauth-protected-resource/mcp";

export async function startMcpHost(options: McpHostOptions): Promise<McpHost> {
  const { key, oauth } = options;
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const url = `${origin}/mcp`;
  const sessions = new Map<unknown, StreamableHTTPServerTransport>();
  const host: McpHost = {
    url,
    received: [],
    metadata: { resource: url, authorization_servers: [oauth?.issuer], scopes_supported: ["tickets"] },
    intercept: null,
    forgetSessions: () => sessions.clear(),
    async close() {
      for (const transport of sessions.values()) await transport.close();
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };

  async function transportFor(id: unknown): Promise<StreamableHTTPServerTransport | undefined> {
    if (id) return sessions.get(id);
    const transport: StreamableHTTPServerTransport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (made) => void sessions.set(made, transport),
    });
    await options.serve().connect(transport);
    return transport;
  }

  async function handle(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    if (oauth && request.url === METADATA_PATH) {
      return response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(host.metadata));
    }
    if (request.url !== "/mcp") return response.writeHead(404).end();
    const { authorization } = request.headers;
    const body = request.method === "POST" ? (JSON.parse(await text(request)) as Received) : undefined;
    const message = { id: body?.id, method: body?.method ?? request.method, authorization };
    host.received.push(message);
    const token = authorization?.replace(/^Bearer /, "");
    if (oauth ? !(await oauth.admits(token, url)) : key && token !== key) {
      const challenge = `Bearer${oauth ? ` resource_metadata="${origin}${METADATA_PATH}"` : ""}`;
      return response.writeHead(401, { "www-authenticate": challenge }).end(`Not a valid token: ${token}`);
    }
    if (await host.intercept?.(message, response)) return undefined;
    const transport = await transportFor(request.headers["mcp-session-id"]);
    return transport ? transport.handleRequest(request, response, body) : response.writeHead(404).end();
  }

  server.on("request", (request, response) => void handle(request, response).catch(() => response.destroy()));
  return host;
}

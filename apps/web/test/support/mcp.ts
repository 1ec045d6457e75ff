import { type McpHostOptions, startAuthorisationServer, startMcpHost, ticketDesk } from "@remit/testkit/mcp";
import { onTestFinished } from "vitest";
import { newKey, type Org } from "./stack.ts";

async function closing<Server extends { close(): Promise<void> }>(starting: Promise<Server>) {
  const server = await starting;
  onTestFinished(() => server.close());
  return server;
}

export const mcpHost = (options: McpHostOptions) => closing(startMcpHost(options));

export const mcpConnection = (base_url: string, more: object = {}) =>
  ({ kind: "Connection", name: "tickets", type: "mcp", base_url, ...more }) as const;

/** A ticket system that takes a key, and the connection `tickets` to it. */
export async function keyedDesk(key = newKey()) {
  const desk = ticketDesk();
  const host = await mcpHost({ serve: desk.serve, key });
  return { desk, host, key, connection: mcpConnection(host.url, { secret: { value: key } }) };
}

/** The same behind OAuth. */
export async function oauthDesk(clients?: Parameters<typeof startAuthorisationServer>[0]) {
  const [desk, oauth] = [ticketDesk(), await closing(startAuthorisationServer(clients))];
  const host = await mcpHost({ serve: desk.serve, oauth });
  async function authorise({ call }: Pick<Org, "call">, name = "tickets") {
    const { url } = await call("beginAuthorisation", { name });
    return call("finishAuthorisation", { name, ...(await oauth.consent(url)) });
  }
  return { desk, host, oauth, authorise, connection: mcpConnection(host.url, { auth: "oauth" }) };
}

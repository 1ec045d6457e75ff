import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import type { Socket } from "node:net";
import type { Network } from "./connect.ts";
import { startTls, whyFailed } from "./dial.ts";
import { EgressError } from "./error.ts";
import type { Target } from "./target.ts";
import type { Upstream } from "./upstream.ts";

/** Only the status is passed on, because a proxy's own words can quote the request or name the network. */
function turnedDown(status: number | undefined, { label }: Target): EgressError {
  const lead = `The upstream proxy did not connect to ${label} (${status}).`;
  if (status === 407) {
    return new EgressError("refused", `${lead} The operator must check the credentials in REMIT_EGRESS_PROXY.`);
  }
  if (status === 403) {
    return new EgressError(
      "refused",
      `${lead} The operator can allow it there, or see REMIT_EGRESS_PROXY_BYPASS and REMIT_EGRESS_PROXY_CONNECT.`,
    );
  }
  return new EgressError("unreachable", `${lead} Check the address, and that the service is running.`);
}

/** Asks the upstream proxy for a connection to `authority`, which the caller has checked. */
export async function openTunnel(
  { dial, trust }: Network,
  { server, authorization }: Upstream,
  { target, authority }: { target: Target; authority: string },
  signal: AbortSignal,
): Promise<Socket> {
  let socket: Socket | undefined;
  try {
    socket = await dial(server.host, server.port, signal);
    if (server.secure) socket = await startTls(socket, server.host, trust(), signal);
    const headers = { host: authority, ...(authorization && { "proxy-authorization": authorization }) };
    const asking = request({ createConnection: () => socket, method: "CONNECT", path: authority, headers });
    // Without this Node would ask the proxy to close the connection.
    asking.removeHeader("connection");
    asking.on("error", () => {}).end();
    const [{ statusCode }, , early] = (await once(asking, "connect", { signal })) as [IncomingMessage, Socket, Buffer];
    if (Math.floor(Number(statusCode) / 100) !== 2) throw turnedDown(statusCode, target);
    // A server that speaks first, as mail does, can arrive in one packet with the proxy's answer.
    if (early.length > 0) socket.unshift(early);
    return socket;
  } catch (error) {
    socket?.destroy();
    if (error instanceof EgressError) throw error;
    throw new EgressError(
      "unreachable",
      `${target.label} could not be reached through the upstream proxy (${whyFailed(error)}). ` +
        `The operator can check REMIT_EGRESS_PROXY${server.secure ? " and REMIT_EGRESS_CA" : ""}.`,
    );
  }
}

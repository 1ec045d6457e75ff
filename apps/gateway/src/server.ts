import { createServer } from "node:http";
import { createEgress } from "@remit/egress";
import { egressOptions, type Platform, sandboxOptions } from "@remit/services";
import { createHandler } from "./facade/handler.ts";
import { createProxy } from "./proxy/proxy.ts";
import { PROXY_LIMITS } from "./proxy/traffic.ts";
import { countRequests } from "./requests.ts";
import { listenOnSocket } from "./socket.ts";
import { listenWithTls } from "./tls/listener.ts";

/** Serves all that a sandbox can reach. */
export async function startGateway(
  platform: Platform,
  limits = PROXY_LIMITS,
): Promise<{ stop(limit?: AbortSignal): Promise<void> }> {
  const egress = createEgress(egressOptions(platform.settings));
  const handle = createHandler(platform, egress);
  const proxy = createProxy(platform, egress, limits);
  const requests = countRequests(platform);
  const inFlight = new Set<Promise<void>>();
  const track = (work: Promise<void>): void => {
    const handled = work.finally(() => inFlight.delete(handled));
    inFlight.add(handled);
  };
  // A request to a proxy gives a whole address, and one to the facade only a path.
  const server = createServer((request, response) => {
    if (requests.admit(request, response))
      track((request.url?.startsWith("/") ? handle : proxy.request)(request, response));
  }).on("connect", (request, socket, early) => track(proxy.tunnel(request, socket, early)));

  const removeSocket = await listenOnSocket(server, sandboxOptions(platform.settings).socketDir);
  const closeTls = await listenWithTls(server, platform);

  return {
    async stop(limit = AbortSignal.abort()) {
      closeTls();
      server.close();
      await requests.answered(limit);
      // Each relay keeps its harness waiting, and sends its request again to the next gateway.
      server.closeAllConnections();
      await proxy.close();
      await Promise.all(inFlight);
      await egress.close();
      await removeSocket();
    },
  };
}

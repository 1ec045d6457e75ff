import { once } from "node:events";
import { chmod, mkdir, rm } from "node:fs/promises";
import { createServer } from "node:http";
// oxlint-disable-next-line no-restricted-imports -- Only to the gateway's own socket file.
import { connect } from "node:net";
import { createEgress } from "@remit/egress";
import { listenPath } from "@remit/sandbox";
import { egressOptions, type Platform, sandboxOptions } from "@remit/services";
import { createHandler } from "./facade/handler.ts";
import { createProxy } from "./proxy/proxy.ts";
import { PROXY_LIMITS } from "./proxy/traffic.ts";

/** A gateway that was killed leaves its socket behind. */
async function clearStaleSocket(path: string): Promise<void> {
  const probe = connect(path);
  const answered = await once(probe, "connect").then(
    () => true,
    () => false,
  );
  probe.destroy();
  if (answered) throw new Error("Another gateway is serving this data folder.");
  await rm(path, { force: true });
}

/** Listens on the one socket that sandboxes can reach. */
export async function startGateway(platform: Platform, limits = PROXY_LIMITS): Promise<{ stop(): Promise<void> }> {
  const egress = createEgress(egressOptions(platform.settings));
  const handle = createHandler(platform, egress);
  const proxy = createProxy(platform, egress, limits);
  const inFlight = new Set<Promise<void>>();
  const track = (work: Promise<void>): void => {
    const handled = work.finally(() => inFlight.delete(handled));
    inFlight.add(handled);
  };
  // A request to a proxy gives a whole address, and one to the facade only a path.
  const server = createServer((request, response) =>
    track((request.url?.startsWith("/") ? handle : proxy.request)(request, response)),
  ).on("connect", (request, socket, early) => track(proxy.tunnel(request, socket, early)));

  const { socketDir } = sandboxOptions(platform.settings);
  await mkdir(socketDir, { recursive: true, mode: 0o700 });
  const socket = listenPath(socketDir);
  await clearStaleSocket(socket.path);
  await once(server.listen(socket.path), "listening");
  // A sandbox's user may not be ours. The data folder keeps everyone else out.
  await chmod(socket.path, 0o666);

  return {
    async stop() {
      // Each relay keeps its harness waiting, and sends its request again to the next gateway.
      server.close().closeAllConnections();
      await proxy.close();
      await Promise.all(inFlight);
      await egress.close();
      socket.release();
    },
  };
}

import { subscribe } from "node:diagnostics_channel";
import type { Server, ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { serve, untilIdle } from "@remit/services";
import { createApi } from "./app.ts";
import { shareApi } from "./shared.ts";

/** Next keeps its server to itself, but Node tells of each request. Gives the function that drains them. */
function watchRequests(opsPort: number | undefined): (limit: AbortSignal) => Promise<void> {
  const servers = new Map<Server, { isNext: boolean }>();
  let inFlight = 0;
  subscribe("http.server.request.start", (message) => {
    const { server, response } = message as { server: Server; response: ServerResponse };
    const known = servers.get(server) ?? { isNext: (server.address() as AddressInfo | null)?.port !== opsPort };
    servers.set(server, known);
    if (!known.isNext) return;
    if (!server.listening) response.setHeader("connection", "close");
    inFlight++;
    response.once("close", () => inFlight--);
  });
  return (limit) => {
    for (const [server, { isNext }] of servers) if (isNext) server.close();
    return untilIdle(() => inFlight === 0, limit);
  };
}

/** Returns once the API is served. If it cannot be, the process ends with the cause. */
export function startApi(): Promise<void> {
  return new Promise((started) => {
    void serve("web", async (platform) => {
      const api = createApi(platform, platform.draining.signal);
      shareApi((request) => api.fetch(request));
      const stop = watchRequests(platform.settings.ops?.ports.web);
      started();
      return { stop };
    });
  });
}

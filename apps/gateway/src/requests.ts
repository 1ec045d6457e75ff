import type { IncomingMessage, ServerResponse } from "node:http";
import { type Platform, untilIdle } from "@remit/services";
import { PEER_ROUTES } from "./tls/routes.ts";

const ROUTES = new Set(["/v1/messages", "/v1/responses", "/remit/abandon", "/remit/mcp/calls", "/remit/mcp/answer"]);
/** As nginx counts a request that got no answer. */
const HUNG_UP = 499;

/** A sandbox chooses its paths, so only known ones may become labels. */
function routeOf(url = ""): string {
  const [path = ""] = url.split("?", 1);
  if (ROUTES.has(path)) return path;
  if (path.startsWith(PEER_ROUTES)) return `${PEER_ROUTES}*`;
  return url.startsWith("/") ? "other" : "proxy";
}

export interface Requests {
  /** False if the gateway is draining. The connection has then been dropped, and the relay tries another gateway. */
  admit(request: IncomingMessage, response: ServerResponse): boolean;
  answered(limit: AbortSignal): Promise<void>;
}

export function countRequests({ telemetry, draining }: Platform): Requests {
  let open = 0;
  return {
    admit({ method = "", url }, response) {
      if (draining.signal.aborted) {
        response.destroy();
        return false;
      }
      const began = performance.now();
      open++;
      response.once("close", () => {
        open--;
        const status = response.headersSent ? response.statusCode : HUNG_UP;
        telemetry.served(began, { method, route: routeOf(url), status });
      });
      return true;
    },
    answered: (limit) => untilIdle(() => open === 0, limit),
  };
}

import { once } from "node:events";
import { createServer } from "node:http";
import type { Platform } from "../platform/platform.ts";
import { readBacklog } from "./backlog.ts";
import { readinessOf } from "./readiness.ts";
import type { ServerName } from "./settings.ts";

interface Answer {
  status: number;
  body: string;
  type?: string;
}

const stating = (status: number, word: string): Answer => ({ status, body: JSON.stringify({ status: word }) });

/** Serves health, readiness and metrics on the server's own port, if REMIT_OPS_LISTEN gives it one. */
export async function listenForOperators(
  platform: Platform,
  name: ServerName,
  started: Promise<void>,
): Promise<Disposable | undefined> {
  const { settings, telemetry, log } = platform;
  if (!settings.ops || !telemetry.metrics) return undefined;
  const { registry } = telemetry.metrics;
  const { renderBacklog } = await import("./metrics.ts");

  // Scrapes that overlap share one reading. While the database is away the gauges are left out, and the rest still comes.
  let reading: Promise<string> | undefined;
  const backlog = (): Promise<string> =>
    (reading ??= readBacklog(platform)
      .then(renderBacklog)
      .catch((error: unknown) => {
        log.warn({ err: error }, "the backlog could not be measured");
        return "";
      })
      .finally(() => (reading = undefined)));

  async function answer(path: string | undefined): Promise<Answer> {
    if (path === "/healthz") return stating(200, "ok");
    if (path === "/readyz") {
      const word = await started.then(() => readinessOf(platform));
      return stating(word === "ready" ? 200 : 503, word);
    }
    if (path !== "/metrics") return stating(404, "not_found");
    const parts = await Promise.all([registry.metrics(), name === "worker" ? backlog() : ""]);
    return { status: 200, body: parts.join(""), type: registry.contentType };
  }

  const server = createServer((request, response) => {
    answer(request.url?.split("?")[0]).then(
      ({ status, body, type = "application/json" }) => response.writeHead(status, { "content-type": type }).end(body),
      () => response.destroy(),
    );
  });
  const [host, port] = [settings.ops.host, settings.ops.ports[name]];
  await once(server.listen(port, host), "listening").catch(({ code }: NodeJS.ErrnoException) => {
    const rule = "Web takes its port, the gateway the next and the worker the one after";
    throw new Error(`Port ${port} on ${host} cannot be opened (${code}). Change REMIT_OPS_LISTEN. ${rule}.`);
  });
  return { [Symbol.dispose]: () => server.close().closeAllConnections() };
}

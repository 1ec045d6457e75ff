import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { freePort } from "../../../apps/cli/src/local/ports.ts";

/** The setting for three free ports in a row, and a way to ask each server. */
export async function opsPorts() {
  // Below the range from which the system gives out ports, so that nothing takes one meanwhile.
  const first = 20_000 + 3 * Math.floor(Math.random() * 3000);
  if (!(await Promise.all([0, 1, 2].map((add) => freePort(first + add))).catch(() => null))) return opsPorts();
  const ports = { web: first, gateway: first + 1, worker: first + 2 };
  async function get(server: keyof typeof ports, path: string) {
    const response = await fetch(`http://127.0.0.1:${ports[server]}${path}`);
    return { status: response.status, text: await response.text() };
  }
  /** The value of the sample with just this name and these labels. */
  async function metric(server: keyof typeof ports, sample: string) {
    const line = (await get(server, "/metrics")).text.split("\n").find((one) => one.startsWith(`${sample} `));
    return line === undefined ? undefined : Number(line.slice(sample.length));
  }
  return { setting: { REMIT_OPS_LISTEN: `127.0.0.1:${first}` }, ports, get, metric };
}

interface Span {
  name: string;
  traceId: string;
  spanId: string;
  parentSpanId?: string;
}

/** Takes OTLP over HTTP, as JSON. */
export async function startCollector() {
  const received: { path?: string; headers: IncomingHttpHeaders; body: string }[] = [];
  const server = createServer(async (request, response) => {
    received.push({ path: request.url, headers: request.headers, body: await text(request) });
    response.writeHead(200, { "content-type": "application/json" }).end("{}");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const spans = (): (Span & { service: string })[] =>
    received
      .flatMap(({ body }) => JSON.parse(body).resourceSpans)
      .flatMap(({ resource, scopeSpans }) => {
        const service = resource.attributes.find(({ key }: any) => key === "service.name").value.stringValue;
        return scopeSpans.flatMap((scope: any) => scope.spans.map((span: Span) => ({ ...span, service })));
      });
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { url, received, spans, close: () => server.close().closeAllConnections() };
}

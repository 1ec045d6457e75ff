import type { IncomingMessage, ServerResponse } from "node:http";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { type Mailbox, openMailbox } from "@remit/sandbox";
import { type Platform, sandboxOptions } from "@remit/services";
import type { Peer } from "./peer.ts";

/** Short, since a gateway that drains waits for it. */
const WAIT_MS = 3000;
const MAX_BODY_BYTES = 8 * 1024 ** 2;
const ROUTE = /^\/remit\/peer\/pods\/([^/]+)\/(.+)$/;

type Answer = [status: number, body: string];
const WITHDRAWN: Answer = [410, "The order has been withdrawn."];

async function answer(mailbox: Mailbox, route: string, request: IncomingMessage): Promise<Answer> {
  if (!(Number(request.headers["content-length"]) <= MAX_BODY_BYTES)) {
    return [413, "A request needs a Content-Length of at most 8 MiB."];
  }
  if (route === "POST orders") {
    const known = (await buffer(request)).toString().split(",");
    return [200, JSON.stringify(await mailbox.pending(known, AbortSignal.timeout(WAIT_MS)))];
  }
  const [, order, part, at] = /^PUT (\w+)\/(stdout|stderr|result)\?at=(\d{1,15})$/.exec(route) ?? [];
  if (!order) return [404, "Remit serves no such route."];
  const outcome = await mailbox.store(order, part as "stdout" | "stderr" | "result", Number(at), await buffer(request));
  if (outcome === null) return WITHDRAWN;
  return outcome === "stored" ? [200, ""] : [413, "This is more than the order takes."];
}

/** How a pod's keeper gets its orders and its workspace, and gives back what comes of them. */
export async function serveMailbox(
  { settings }: Platform,
  peer: Peer,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const reply = ([status, body]: Answer): void => void response.writeHead(status).end(body);
  const [, name = "", rest] = ROUTE.exec(request.url ?? "") ?? [];
  const ticket = String(request.headers["x-remit-ticket"]);
  const mailbox = await openMailbox(sandboxOptions(settings).root, name, peer.id, ticket);
  if (!mailbox) return reply([403, "This certificate and ticket open no such mailbox."]);

  const route = `${request.method} ${rest}`;
  const wanted = /^GET (\w+)\/file$/.exec(route)?.[1];
  if (!wanted) return reply(await answer(mailbox, route, request));
  const file = await mailbox.file(wanted);
  if (!file) return reply(WITHDRAWN);
  await pipeline(file.body, response.writeHead(200, { "content-length": file.size }));
}

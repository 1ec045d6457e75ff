import { type IncomingMessage, request } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { gatewaySockets } from "@remit/sandbox";
import type { Stack } from "../../../web/test/support/stack.ts";

export interface Options {
  path?: string;
  headers?: Record<string, string>;
  signal?: AbortSignal;
}

export const socketDirOf = (stack: Stack) => join(stack.platform.settings.dataDir, "gateway");
export const socketOf = (stack: Stack) => join(socketDirOf(stack), gatewaySockets(socketDirOf(stack))[0] ?? "none");

/** Sends a request to the gateway's socket, as any process in a sandbox could. */
export function open(
  stack: Stack,
  token: string,
  body: unknown,
  { path = "/v1/messages", headers, signal }: Options = {},
) {
  const socketPath = socketOf(stack);
  return new Promise<IncomingMessage>((resolve, reject) => {
    request(
      { socketPath, path, method: "POST", agent: false, signal, headers: { "x-api-key": token, ...headers } },
      resolve,
    )
      .on("error", reject)
      .end(typeof body === "string" ? body : JSON.stringify(body));
  });
}

export async function post(stack: Stack, token: string, body: unknown, options?: Options) {
  const reply = await open(stack, token, body, options);
  return { status: reply.statusCode, headers: reply.headers, text: await text(reply) };
}

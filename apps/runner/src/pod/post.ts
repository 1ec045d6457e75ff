import type { IncomingMessage } from "node:http";
import type { Socket } from "node:net";
import { json, text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import type { KeeperSettings, PendingOrders } from "@remit/contracts";
import type { Dial } from "../gateway/dial.ts";
import { sendToGateway } from "../relay/gateway.ts";

const RETRY_MS = 250;
const SILENCE_MS = 60_000;
const PIECE_BYTES = 8 * 1024 ** 2;

/** The gateway answered, and would answer the same again. */
export class Refused extends Error {}

/** The keeper's end of its mailbox. Any gateway can take any request, and each can be made twice. */
export interface Post {
  /** Waits a few seconds for an order that is not among `known`. It asks once. */
  orders(known: string[]): Promise<PendingOrders>;
  /** `read` is called afresh if the download breaks off. */
  fetch<Result>(order: string, read: (body: IncomingMessage) => Promise<Result>): Promise<Result>;
  send(order: string, part: "stdout" | "stderr" | "result", at: number, bytes: Buffer): Promise<void>;
}

async function patiently<Result>(attempt: () => Promise<Result>): Promise<Result> {
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (error instanceof Refused) throw error;
      await sleep(RETRY_MS);
    }
  }
}

export function createPost(dial: Dial, { mailbox, ticket }: KeeperSettings): Post {
  async function impatientDial(): Promise<Socket> {
    const socket = (await dial()) as Socket;
    return socket.setTimeout(SILENCE_MS, () => socket.destroy());
  }

  async function ask(method: string, route: string, body?: Buffer): Promise<IncomingMessage> {
    const options = { method, path: `/remit/peer/pods/${mailbox}/${route}`, headers: { "x-remit-ticket": ticket } };
    const reply = await sendToGateway(impatientDial, options, body);
    const { statusCode = 500 } = reply;
    if (statusCode === 200) return reply;
    const message = `The gateway answered ${statusCode}: ${await text(reply)}`;
    throw statusCode < 500 ? new Refused(message) : new Error(message);
  }

  return {
    orders: async (known) => (await json(await ask("POST", "orders", Buffer.from(known.join())))) as PendingOrders,
    fetch: (order, read) => patiently(async () => read(await ask("GET", `${order}/file`))),
    async send(order, part, at, bytes) {
      for (let done = 0; done < bytes.length; done += PIECE_BYTES) {
        const piece = bytes.subarray(done, done + PIECE_BYTES);
        await patiently(async () => text(await ask("PUT", `${order}/${part}?at=${at + done}`, piece)));
      }
    },
  };
}

import type { ServerResponse } from "node:http";
import type { Duplex } from "node:stream";

/** The program that waits for a connection, whether it asked for a tunnel or sent a request. */
export interface Client {
  /** Fires when it has hung up. */
  gone: AbortSignal;
  /** Says why it gets nothing. If an answer has begun, it can only hang up. */
  refuse(status: number, message: string): void;
}

/** Marks Remit's own answers, which the relay shows to the agent. No host may send it. */
export const REFUSAL_HEADER = "x-remit-refusal";
const MAX_PHRASE = 1000;

/** Of a refused tunnel most programs show only the status line, so the message is there too. */
function refusal(message: string): { phrase: string; headers: Record<string, string>; body: string } {
  const body = `Remit: ${message}\n`;
  const headers = {
    [REFUSAL_HEADER]: "1",
    "content-type": "text/plain; charset=utf-8",
    "content-length": String(Buffer.byteLength(body)),
    connection: "close",
  };
  const phrase = body.trim().replace(/[^\x20-\x7e]/g, "?");
  return { phrase: phrase.slice(0, MAX_PHRASE), headers, body };
}

export function requestClient(response: ServerResponse): Client {
  const gone = new AbortController();
  response.once("close", () => gone.abort());
  return {
    gone: gone.signal,
    refuse(status, message) {
      if (response.headersSent) return void response.destroy();
      const { phrase, headers, body } = refusal(message);
      response.writeHead(status, phrase, headers).end(body);
    },
  };
}

export interface TunnelClient extends Client {
  /** Tells it that the tunnel stands, and gives the way to it. */
  accept(): Duplex;
}

export function tunnelClient(socket: Duplex, early: Buffer): TunnelClient {
  const gone = new AbortController();
  let accepted = false;
  socket.on("error", () => socket.destroy()).once("close", () => gone.abort());
  // In a tunnel, one side may finish sending and still listen.
  socket.once("end", () => accepted || socket.destroy());
  if (early.length > 0) socket.unshift(early);
  return {
    gone: gone.signal,
    accept() {
      accepted = true;
      socket.write("HTTP/1.1 200 Connection Established\r\n\r\n");
      return socket;
    },
    refuse(status, message) {
      if (accepted) return void socket.destroy();
      const { phrase, headers, body } = refusal(message);
      const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
      socket.end(`HTTP/1.1 ${status} ${phrase}\r\n${lines.join("")}\r\n${body}`, () => socket.destroy());
    },
  };
}

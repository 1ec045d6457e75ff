import { type ClientHttp2Stream, connect } from "node:http2";
import { Duplex } from "node:stream";
import { text } from "node:stream/consumers";
import type { Link } from "./link.ts";

const WINDOW_BYTES = 8 * 1024 ** 2;

/** Node 24 garbles text that is written to an HTTP/2 stream in one batch with bytes, as its HTTP client does. */
function bytesOnly(stream: ClientHttp2Stream): Duplex {
  return Duplex.from({ readable: stream, writable: stream }).on("error", () => {});
}

function accepted(stream: ClientHttp2Stream): Promise<Duplex> {
  return new Promise((resolve, reject) => {
    const refuse = (): void => reject(new Error("No gateway answers."));
    stream.on("error", () => {}).once("close", refuse);
    stream.once("response", (headers) => (headers[":status"] === 200 ? resolve(bytesOnly(stream)) : stream.destroy()));
  });
}

/** For a sandbox that shares no socket with its worker: everything goes over stdin and stdout, as HTTP/2. */
export async function linkByStandardStreams(): Promise<Link> {
  const session = connect("http://worker", {
    createConnection: () => Duplex.from({ readable: process.stdin, writable: process.stdout }),
    settings: { initialWindowSize: 256 * 1024 },
    maxSessionMemory: 256,
  });
  const leave = (): never => process.exit(1);
  process.stdin.once("end", leave);
  session.on("error", leave).on("close", leave);
  const launch = await text(session.request({ ":path": "/launch" }));
  session.setLocalWindowSize(WINDOW_BYTES);
  return {
    launch,
    dial: () => accepted(session.request({ ":method": "CONNECT", ":authority": "gateway" })),
    report: (json) =>
      new Promise((resolve) =>
        session
          .request({ ":method": "POST", ":path": "/report" })
          .once("close", resolve)
          .resume()
          .end(Buffer.from(json)),
      ),
  };
}

import { createInterface } from "node:readline";

const HEADER_BYTES = 8;
const STDERR = 2;

/** Takes a container's two outputs apart. Unlike the library's own way, it reads no faster than it is read. */
export async function* outputsOf(attached: AsyncIterable<Buffer>): AsyncIterable<["stdout" | "stderr", Buffer]> {
  let pending: Buffer = Buffer.alloc(0);
  let [left, stream] = [0, 0];
  for await (const chunk of attached) {
    pending = pending.length > 0 ? Buffer.concat([pending, chunk]) : chunk;
    while (pending.length >= (left > 0 ? 1 : HEADER_BYTES)) {
      const taken = pending.subarray(0, left || HEADER_BYTES);
      pending = pending.subarray(taken.length);
      if (left === 0) [stream, left] = [taken.readUInt8(0), taken.readUInt32BE(4)];
      else {
        left -= taken.length;
        yield [stream === STDERR ? "stderr" : "stdout", taken];
      }
    }
  }
}

/** For the engine's endless answers, which have a JSON value on each line. */
export function onEachValue<Value>(answer: NodeJS.ReadableStream, take: (value: Value) => void): void {
  createInterface({ input: answer })
    .on("error", () => {})
    .on("line", (line) => {
      try {
        take(JSON.parse(line) as Value);
      } catch {
        // The last line of an answer that was cut.
      }
    });
}

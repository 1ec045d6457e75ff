import { PassThrough } from "node:stream";
import { setImmediate as turn } from "node:timers/promises";
import * as fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { openBridge } from "../src/docker/bridge.ts";

function frame(type: number, flags: number, stream: number, payload: number[] = []) {
  const head = Buffer.from([0, 0, payload.length, type, flags, 0, 0, 0, stream]);
  return Buffer.concat([head, Buffer.from(payload)]);
}

const PREFACE = Buffer.concat([Buffer.from("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"), frame(4, 0, 0)]);
const AUTHORITY = [1, 1, 0x61];
const FRAMES = {
  get: (stream: number) => frame(1, 5, stream, [0x82, 0x86, 0x84, ...AUTHORITY]),
  head: (stream: number) => frame(1, 5, stream, [2, 4, ...Buffer.from("HEAD"), 0x86, 0x84, ...AUTHORITY]),
  post: (stream: number) => frame(1, 4, stream, [0x83, 0x86, 0x84, ...AUTHORITY]),
  connect: (stream: number) => frame(1, 4, stream, [2, 7, ...Buffer.from("CONNECT"), ...AUTHORITY]),
  data: (stream: number) => frame(0, 1, stream, [0x61]),
  reset: (stream: number) => frame(3, 0, stream, [0, 0, 0, 8]),
  leave: () => frame(7, 0, 0, [0, 0, 0, 0, 0, 0, 0, 0]),
  fail: () => frame(7, 0, 0, [0, 0, 0, 0, 0, 0, 0, 2]),
};

async function answerTo(writes: Buffer[]) {
  const toContainer = new PassThrough();
  const ends = { toContainer, onReport() {}, onNonsense() {} };
  using bridge = openBridge({ socketDir: `${import.meta.dirname}/absent`, launch: { task: "Tidy." }, ...ends });
  for (const chunk of [PREFACE, ...writes]) {
    bridge.take(chunk);
    for (let turns = 0; turns < 5; turns++) await turn();
  }
  return String(toContainer.read());
}

test("nothing that a container writes to its line throws in the worker", async () => {
  const thrown: unknown[] = [];
  const keep = (error: unknown) => void thrown.push(error);
  process.on("uncaughtExceptionMonitor", keep).on("unhandledRejection", keep);
  onTestFinished(() => void process.off("uncaughtExceptionMonitor", keep).off("unhandledRejection", keep));

  const { get, reset, fail } = FRAMES;
  const known = [reset(1), fail()].map((last): [Buffer[]] => [[Buffer.concat([get(1), last])]]);
  const one = fc.tuple(fc.constantFrom(...Object.values(FRAMES)), fc.constantFrom(1, 3)).map(([make, id]) => make(id));
  const writes = fc.array(
    fc.array(one, { maxLength: 4 }).map((frames): Buffer => Buffer.concat(frames)),
    { maxLength: 3 },
  );
  await fc.assert(
    fc.asyncProperty(writes, (chunks) => answerTo(chunks).then(() => {})),
    { seed: 1, numRuns: 400, examples: known },
  );
  expect(thrown).toEqual([]);
  expect(await answerTo([get(1)])).toContain('{"task":"Tidy."}');
});

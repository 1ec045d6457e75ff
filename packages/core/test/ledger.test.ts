import { createHash, randomBytes } from "node:crypto";
import type { LedgerEvent } from "@remit/contracts";
import { expect, test } from "vitest";
import { canonicalJson, eventHash, GENESIS_HASH, saltedHash, verifyChain } from "../src/index.ts";

const sha256 = (data: string | Uint8Array) => createHash("sha256").update(data).digest("hex");
const rehash = (event: LedgerEvent) => ({ ...event, hash: eventHash(event) });

function eventAfter(previous?: LedgerEvent): LedgerEvent {
  const [salt, payload] = [randomBytes(16), { text: "é" }];
  return rehash({
    v: 1,
    org: "org",
    stream: "run",
    seq: (previous?.seq ?? 0) + 1,
    at: "2030-01-01T00:00:00.000Z",
    type: "run.created",
    actor: { kind: "member", id: "one" },
    payload_hash: saltedHash(salt, canonicalJson(payload)),
    prev_hash: previous?.hash ?? GENESIS_HASH,
    hash: "",
    salt: salt.toString("hex"),
    payload,
  });
}

const first = eventAfter();
const second = eventAfter(first);
const third = eventAfter(second);

test("canonical JSON sorts keys by UTF-16 unit, and has one spelling of each number and string", () => {
  expect(canonicalJson({ "\uFB00": 1, "😀": 2, b: [1e21, -0, 0.1, 1e-7], a: "\u001f\n/é", 10: 1, 9: undefined })).toBe(
    '{"10":1,"a":"\\u001f\\n/é","b":[1e+21,0,0.1,1e-7],"😀":2,"\uFB00":1}',
  );
});

test.each([undefined, Number.NaN, Infinity, "\uD800"])("%s has no canonical form", (value) => {
  expect(() => canonicalJson(value)).toThrow();
});

test("the hashes cover exactly these bytes", () => {
  const payloadHash = sha256(Buffer.concat([Buffer.from(first.salt, "hex"), Buffer.from('{"text":"é"}')]));
  expect(first.hash).toBe(
    sha256(
      `{"actor":{"id":"one","kind":"member"},"at":"2030-01-01T00:00:00.000Z","org":"org",` +
        `"payload_hash":"${payloadHash}","prev_hash":"${"0".repeat(64)}","seq":1,"stream":"run",` +
        `"type":"run.created","v":1}`,
    ),
  );
});

test("an untouched chain verifies", () => {
  expect(verifyChain([first, second, third])).toBeNull();
});

test.each<[string, LedgerEvent[], number, string]>([
  ["a missing start", [second, third], 1, "gap"],
  ["a removed event", [first, third], 2, "gap"],
  ["a repeated event", [first, second, second], 3, "gap"],
  ["a changed actor", [first, { ...second, actor: { kind: "system", id: "one" } }], 2, "wrong_hash"],
  ["a changed event with a new hash", [first, rehash({ ...second, type: "run.finished" }), third], 3, "broken_link"],
  ["a first event with a parent", [rehash({ ...first, prev_hash: third.hash })], 1, "broken_link"],
  ["an event of another stream", [first, rehash({ ...second, stream: "other" })], 2, "other_stream"],
  ["an event of another organisation", [first, rehash({ ...second, org: "other" })], 2, "other_stream"],
  ["a changed payload", [first, { ...second, payload: { text: "e" } }], 2, "wrong_payload"],
  ["a changed salt", [{ ...first, salt: second.salt }], 1, "wrong_payload"],
  ["a salt that is not hexadecimal", [{ ...first, salt: "zz" }], 1, "wrong_payload"],
  ["a payload with no canonical form", [{ ...first, payload: "\uD800" }], 1, "wrong_payload"],
  ["a header with no canonical form", [{ ...first, type: "\uD800" }], 1, "wrong_hash"],
])("%s is found", (_, events, seq, fault) => {
  expect(verifyChain(events)).toEqual({ seq, fault });
});

const emptied = (event: LedgerEvent) => ({ ...event, salt: null, payload: null });

function erasure(changes: object = {}, header: Partial<LedgerEvent> = {}) {
  const payload = { run_id: "run", events: 3, copies: [], ...changes };
  const payload_hash = saltedHash(Buffer.from(first.salt, "hex"), canonicalJson(payload));
  return rehash({ ...first, stream: "org", type: "run.erased", payload, payload_hash, ...header });
}

test.each<[string, LedgerEvent[], number | null]>([
  ["its run's erasure", [erasure()], null],
  ["no erasure", [], 2],
  ["another run's erasure", [erasure({ run_id: "other" })], 2],
  ["an erasure of fewer events", [erasure({ events: 2 })], 3],
  ["another organisation's erasure", [erasure({}, { org: "other", stream: "other" })], 2],
  ["an erasure in a run's stream", [erasure({}, { stream: "run" })], 2],
  ["an erasure that was edited", [{ ...erasure({ run_id: "other" }), payload: erasure().payload }], 2],
])("payloads are gone, with %s", (_, trail, seq) => {
  expect(verifyChain([first, emptied(second), emptied(third)], trail)).toEqual(
    seq && { seq, fault: "missing_payload" },
  );
});

test("no erasure accounts for a run's first payload", () => {
  expect(verifyChain([emptied(first)], [erasure()])).toEqual({ seq: 1, fault: "missing_payload" });
});

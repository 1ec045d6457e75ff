import { createHash, generateKeyPairSync, sign } from "node:crypto";
import { canonicalJson } from "@remit/core";
import { eventsOf, type Line } from "./evidence.ts";

// Someone who holds the signing key. It follows docs/evidence-format.md and the RFC, and not the code under test.

const sha = (...parts: (Buffer | string)[]) =>
  parts.reduce((hash, part) => hash.update(part), createHash("sha256")).digest();
const split = (count: number) => 2 ** Math.ceil(Math.log2(count) - 1);

export const leafHash = (hash: string) => sha(Buffer.from(`00${hash}`, "hex"));

export function rootOf(leaves: Buffer[]): Buffer {
  if (leaves.length === 1) return leaves[0]!;
  const middle = split(leaves.length);
  return sha(Buffer.of(1), rootOf(leaves.slice(0, middle)), rootOf(leaves.slice(middle)));
}

function pathOf(index: number, leaves: Buffer[]): Buffer[] {
  if (leaves.length === 1) return [];
  const middle = split(leaves.length);
  const [left, right] = [leaves.slice(0, middle), leaves.slice(middle)];
  return index < middle ? [...pathOf(index, left), rootOf(right)] : [...pathOf(index - middle, right), rootOf(left)];
}

/** Recomputes every hash of one stream's events, in place. */
export function rechain(events: Line[]) {
  let prev_hash = "0".repeat(64);
  for (const [index, event] of events.entries()) {
    const { v, org, stream, at, type, actor, salt, payload } = event;
    const payload_hash = salt
      ? sha(Buffer.from(salt, "hex"), canonicalJson(payload)).toString("hex")
      : event.payload_hash;
    const header = { v, org, stream, seq: index + 1, at, type, actor, payload_hash, prev_hash };
    prev_hash = sha(canonicalJson(header)).toString("hex");
    Object.assign(event, header, { hash: prev_hash });
  }
}

export function signerFor(name: string) {
  const { publicKey, privateKey } = generateKeyPairSync("ed25519");
  const typed = Buffer.concat([Buffer.of(1), Buffer.from(publicKey.export({ format: "jwk" }).x!, "base64url")]);
  const id = sha(`${name}\n`, typed).subarray(0, 4);
  const signature = (text: string) => Buffer.concat([id, sign(null, Buffer.from(text), privateKey)]).toString("base64");
  return {
    key: `${name}+${id.toString("hex")}+${typed.toString("base64")}`,
    note: (text: string) => `${text}\n— ${name} ${signature(text)}\n`,
  };
}

type Change = (records: Line[]) => unknown;

/** One run's file, changed, then hashed and signed afresh. `afterChain` comes between the hashing and the signing. */
export function forged(original: Line[], change: Change, afterChain?: Change) {
  const records = structuredClone(original).slice(0, -1);
  change(records);
  const [head, tree, run] = records as [Line, Line, Line];
  const events = eventsOf(records);
  events[0]!.payload.spec_hash = sha(canonicalJson(run.spec)).toString("hex");
  rechain(events);
  run.events = events.length;
  afterChain?.(records);
  const leaves = events.map(({ hash }) => leafHash(hash));
  const base64 = (hashes: Buffer[]) => hashes.map((hash) => hash.toString("base64"));
  for (const [at, event] of events.entries())
    Object.assign(event, { position: at + 1, proof: base64(pathOf(at, leaves)) });

  const origin = head.checkpoint.split("\n")[0];
  const { key, note } = signerFor(origin);
  head.checkpoint = note(`${origin}\n${leaves.length}\n${rootOf(leaves).toString("base64")}\n`);
  Object.assign(tree, { start: 0, edge: [], leaves: base64(leaves) });
  const digest = sha(...records.map((record) => `${canonicalJson(record)}\n`)).toString("hex");
  return { key, records: [...records, { record: "end", note: note(`remit evidence v1\n${digest}\n`) }] };
}

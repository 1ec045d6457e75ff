import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, concatBytes, hexToBytes, utf8ToBytes } from "@noble/hashes/utils.js";
import { fromBase64, toBase64 } from "./base64.ts";

// C2SP signed notes, with Ed25519. A key travels as one line, `name+id+key`, as Go's sumdb/note writes it.

const ED25519 = Uint8Array.of(1);
const ID_BYTES = 4;
const MOST_SIGNATURES = 100;
const NAME = String.raw`[^\s+\p{Cc}]+`;
const KEY = new RegExp(String.raw`^(${NAME})\+([0-9a-f]{8})\+(\S+)$`, "u");
const SIGNATURE = new RegExp(String.raw`^— (${NAME}) (\S+)$`, "u");

export interface PublicKey {
  name: string;
  /** In hex. */
  id: string;
  bytes: Uint8Array<ArrayBuffer>;
}

export interface NoteSigner {
  /** Its public key, as one line. */
  key: string;
  sign(text: Uint8Array): Uint8Array;
}

export interface Note {
  /** With its last line break. Trust none of it before a signature has been checked. */
  text: string;
  signatures: { name: string; id: string; bytes: Uint8Array<ArrayBuffer> }[];
}

export function formatKey(name: string, bytes: Uint8Array): string {
  const typed = concatBytes(ED25519, bytes);
  const id = sha256(concatBytes(utf8ToBytes(`${name}\n`), typed)).subarray(0, ID_BYTES);
  return `${name}+${bytesToHex(id)}+${toBase64(typed)}`;
}

export function parseKey(line: string): PublicKey | null {
  const [, name = "", id = "", encoded = ""] = KEY.exec(line) ?? [];
  const bytes = fromBase64(encoded)?.slice(1);
  return bytes?.length === 32 && formatKey(name, bytes) === line ? { name, id, bytes } : null;
}

export function signNote(text: string, ...signers: NoteSigner[]): string {
  const lines = signers.map((signer) => {
    const key = parseKey(signer.key);
    if (!key) throw new TypeError("The signer's key is not valid.");
    return `— ${key.name} ${toBase64(concatBytes(hexToBytes(key.id), signer.sign(utf8ToBytes(text))))}\n`;
  });
  return `${text}\n${lines.join("")}`;
}

export function parseNote(note: string): Note | null {
  const split = note.lastIndexOf("\n\n");
  // oxlint-disable-next-line no-control-regex
  if (split === -1 || !note.endsWith("\n") || !note.isWellFormed() || /[\0-\t\v-\x1f]/.test(note)) return null;
  const lines = note.slice(split + 2, -1).split("\n");
  if (lines.length > MOST_SIGNATURES) return null;
  const signatures: Note["signatures"] = [];
  for (const line of lines) {
    const [, name = "", encoded = ""] = SIGNATURE.exec(line) ?? [];
    const bytes = fromBase64(encoded);
    if (!bytes || bytes.length <= ID_BYTES) return null;
    signatures.push({ name, id: bytesToHex(bytes.subarray(0, ID_BYTES)), bytes: bytes.slice(ID_BYTES) });
  }
  return { text: note.slice(0, split + 1), signatures };
}

/** Other keys' signatures, such as a witness's, are passed over. One that claims this key and fails spoils the note. */
export async function isSignedBy({ text, signatures }: Note, line: string): Promise<boolean> {
  const key = parseKey(line);
  const claimed = signatures.filter(({ name, id }) => name === key?.name && id === key.id);
  if (!key || claimed.length === 0) return false;
  const imported = await crypto.subtle.importKey("raw", key.bytes, "Ed25519", false, ["verify"]);
  const message = new TextEncoder().encode(text);
  const results = await Promise.all(
    claimed.map(({ bytes }) => crypto.subtle.verify("Ed25519", imported, bytes, message)),
  );
  return results.every(Boolean);
}

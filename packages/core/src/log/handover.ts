import { toBase64 } from "./base64.ts";
import { type Checkpoint, parseOrigin } from "./checkpoint.ts";
import { isSignedBy, parseKey, parseNote } from "./note.ts";

const TITLE = "remit key handover v1";

/** One key naming the next. Both sign it. */
export interface Handover {
  from: string;
  to: string;
  /** For a new log: the size and root of the last checkpoint of the old one. */
  last: { size: number; root: string } | null;
}

export interface Trust {
  /** The given keys and their successors. These may sign evidence. */
  current: string[];
  /** Keys that those took over from. One may have been retired because it leaked, so it vouches for nothing new. */
  earlier: string[];
  /** The handovers that link them all. */
  handovers: Handover[];
}

export function handoverText(from: string, to: string, last: Checkpoint | null): string {
  return `${TITLE}\n${from}\n${to}\n${last ? `${last.size} ${toBase64(last.root)}\n` : ""}`;
}

function orgOf(key: string): string | undefined {
  return parseOrigin(parseKey(key)?.name ?? "")?.orgId;
}

/** Null unless the new key signed it. `agreed` says whether the old one did, which it cannot if it was lost. */
async function readHandover(signed: string): Promise<(Handover & { agreed: boolean }) | null> {
  const note = parseNote(signed);
  const [title, from = "", to = "", last = ""] = note?.text.split("\n") ?? [];
  if (!note || title !== TITLE || !orgOf(from) || orgOf(from) !== orgOf(to) || !(await isSignedBy(note, to)))
    return null;
  const [size, root] = last.split(" ");
  return { from, to, last: root ? { size: Number(size), root } : null, agreed: await isSignedBy(note, from) };
}

/** Follows handovers, given oldest first, in both directions from the keys that a person trusts. */
export async function trustFrom(keys: readonly string[], notes: readonly string[]): Promise<Trust> {
  const all = (await Promise.all(notes.map(readHandover))).filter((handover) => handover !== null);
  const current = new Set(keys);
  for (const { from, to, agreed } of all) if (agreed && current.has(from)) current.add(to);
  const known = new Set(current);
  for (const { from, to } of all.toReversed()) if (known.has(to)) known.add(from);
  return {
    current: [...current],
    earlier: [...known].filter((key) => !current.has(key)),
    handovers: all.filter(({ to }) => known.has(to)),
  };
}

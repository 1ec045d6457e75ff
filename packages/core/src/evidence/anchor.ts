import { type Checkpoint, parseCheckpoint, parseOrigin, signerOf } from "../log/checkpoint.ts";
import { type Trust, trustFrom } from "../log/handover.ts";
import { parseKey } from "../log/note.ts";
import { Flaw } from "./flaw.ts";
import type { RecordOf } from "./format.ts";

/** What all else in a file hangs from: its checkpoint, once a trusted key is known to have signed it. */
export interface Anchor {
  orgId: string;
  checkpoint: Checkpoint;
  key: string;
  trust: Trust;
}

function shortName(key: { name: string; id: string } | null | undefined): string {
  return `${key?.name.slice(0, 80)}+${key?.id}`;
}

/** Gives the key, of `keys`, that signed a checkpoint. `whose` starts a sentence. */
export async function requireSigner(checkpoint: Checkpoint, keys: readonly string[], whose: string): Promise<string> {
  const signer = await signerOf(checkpoint, keys);
  if (signer) return signer;
  const signers = checkpoint.note.signatures.map(shortName);
  const given = keys.map((key) => shortName(parseKey(key)));
  if (signers.some((name) => given.includes(name))) {
    throw new Flaw("bad_signature", `${whose} checkpoint does not match its signature, so one of them was changed.`);
  }
  throw new Flaw(
    "wrong_key",
    `${whose} checkpoint is signed by ${signers[0]}, and not by the key given, ${given[0]}. ` +
      "If the key has been rotated since, `remit audit key --all` lists the earlier ones.",
  );
}

export async function anchorOf(head: RecordOf<"evidence">, keys: readonly string[]): Promise<Anchor> {
  const checkpoint = parseCheckpoint(head.checkpoint);
  if (!checkpoint) throw new Flaw("malformed", "The file's checkpoint is not a C2SP checkpoint.");
  const trust = await trustFrom(keys, head.handovers);
  const key = await requireSigner(checkpoint, trust.current, "The file's");
  const orgId = head.organisation.id;
  if (parseOrigin(checkpoint.origin)?.orgId !== orgId) {
    throw new Flaw("changed_file", "The file names one organisation, and its checkpoint another.");
  }
  return { orgId, checkpoint, key, trust };
}

import type { Verification } from "@remit/contracts";
import { toBase64 } from "../log/base64.ts";
import { parseOrigin } from "../log/checkpoint.ts";
import { isSignedBy, parseNote } from "../log/note.ts";
import { type Anchor, anchorOf } from "./anchor.ts";
import { Body, faultOf } from "./body.ts";
import { Flaw } from "./flaw.ts";
import { Closing, type EvidenceRecord, type RecordOf } from "./format.ts";
import { parseRecord } from "./lines.ts";
import type { RunStory } from "./story.ts";
import { checkWitness, type Witness } from "./witness.ts";

export interface VerifyOptions {
  /** The public keys that the user trusts, each as one line. */
  keys: readonly string[];
  witness?: Witness | undefined;
  /** Called for each run that has no fault of its own. The names in it are vouched for only at the file's end. */
  onRun?: ((story: RunStory) => void) | undefined;
}

class Verifier {
  readonly result: Verification = {
    ok: false,
    faults: [],
    organisation: null,
    scope: null,
    exported_at: null,
    checkpoint: null,
    witnessed: false,
    witness: null,
    restarts: 0,
    runs: { total: 0, unfinished: 0, erased: 0 },
    events: 0,
    calls: { total: 0, checked: 0, not_replayable: 0, approved: 0 },
    not_replayable: [],
    artifacts: { checked: 0, withheld: 0, erased: 0 },
  };
  body: Body | undefined;
  readonly #options: VerifyOptions;
  readonly #closing = new Closing();
  #anchor: Anchor | undefined;
  #ended = false;

  constructor(options: VerifyOptions) {
    this.#options = options;
  }

  async take(record: EvidenceRecord, line: number): Promise<void> {
    const [anchor, body, { result }] = [this.#anchor, this.body, this];
    if (this.#ended) throw new Flaw("malformed", "The file goes on after its end.");
    if (!anchor) await this.#begin(record);
    else if (!body && record.record === "tree") await this.#link(record, anchor);
    else if (!body || record.record === "evidence" || record.record === "tree") {
      throw new Flaw("malformed", `The record "${record.record}" is out of its place.`);
    } else if (record.record === "end") return this.#end(record, anchor, body, line);
    else {
      body.take(record, line);
      if (record.record === "event" && result.witness && record.position > result.witness.size)
        result.witness.later_events++;
    }
    try {
      this.#closing.add(record);
    } catch {
      if (result.faults.length === 0) throw new Flaw("malformed", "The line holds a value that has no RFC 8785 form.");
    }
  }

  finish(line: number): void {
    if (!this.#anchor) throw new Flaw("malformed", "The file is empty.");
    if (this.#ended) return;
    this.body?.endSection(line);
    if (this.result.faults.length === 0)
      throw new Flaw("cut_off", "The file is cut off: its closing signature is missing.");
  }

  async #begin(head: EvidenceRecord): Promise<void> {
    if (head.record !== "evidence") throw new Flaw("malformed", "The file does not start as an evidence file does.");
    const { checkpoint, key } = (this.#anchor = await anchorOf(head, this.#options.keys));
    const { origin, size, root } = checkpoint;
    const { organisation, scope, exported_at } = head;
    Object.assign(this.result, { organisation, scope, exported_at });
    this.result.checkpoint = { origin, size, root: toBase64(root), key };
    this.result.restarts = (parseOrigin(origin)?.generation ?? 1) - 1;
  }

  async #link(tail: RecordOf<"tree">, anchor: Anchor): Promise<void> {
    const { witness, onRun } = this.#options;
    const { result } = this;
    try {
      await checkWitness(tail, anchor, witness);
      if (witness) result.witness = { size: witness.checkpoint.size, later_events: 0 };
    } catch (error) {
      // The streams are still worth checking: they may show where the history differs.
      if (!(error instanceof Flaw)) throw error;
      result.faults.push(faultOf(error, null, null));
    }
    this.body = new Body({ anchor, result, lastStart: 0, onRun });
  }

  async #end({ note: signed }: RecordOf<"end">, { key }: Anchor, body: Body, line: number): Promise<void> {
    this.#ended = true;
    body.endSection(line);
    // Any earlier fault would only be found again here, in vaguer words.
    if (this.result.faults.length > 0) return;
    body.requireWhole();
    const note = parseNote(signed);
    if (note?.signatures.length !== 1 || !(await isSignedBy(note, key))) {
      throw new Flaw("bad_signature", "The file's closing signature is not that of its checkpoint's key.");
    }
    if (note.text !== this.#closing.text()) {
      throw new Flaw(
        "changed_file",
        "The file was changed after it was signed: a name, a date or a whole run differs.",
      );
    }
  }
}

/** Checks an evidence file in one pass, with nothing but what it is given. Memory grows only with one run's calls. */
export async function verifyEvidence(lines: AsyncIterable<string>, options: VerifyOptions): Promise<Verification> {
  const verifier = new Verifier(options);
  const { result } = verifier;
  let number = 0;
  try {
    for await (const line of lines) {
      number++;
      if (line.trim() !== "") await verifier.take(parseRecord(line), number);
    }
    verifier.finish(number);
  } catch (error) {
    if (!(error instanceof Flaw)) throw error;
    result.faults.push(faultOf(error, verifier.body?.stream ?? null, number || null));
  }
  result.ok = result.faults.length === 0;
  result.witnessed = result.ok && result.witness?.later_events === 0;
  return result;
}

import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex } from "@noble/hashes/utils.js";
import type { StoredArtifact } from "@remit/contracts";
import { fromBase64 } from "../log/base64.ts";
import { MOST_DIFF_BYTES } from "./changes.ts";
import { payloadOf } from "./event.ts";
import { flawIn } from "./flaw.ts";
import type { Proved } from "./format.ts";

/** Takes the bytes that follow an `artifact.stored` event. */
export class ArtifactCheck {
  readonly #event: Proved;
  readonly #stored: StoredArtifact;
  readonly #released: boolean;
  readonly #hash = sha256.create();
  #size = 0;
  readonly #decoder = new TextDecoder();
  /** The text so far, of a diff that is small enough to keep. */
  diff: string | undefined;

  constructor(event: Proved, released: boolean) {
    this.#event = event;
    this.#stored = payloadOf(event, "artifact.stored");
    this.#released = released;
    if (this.#stored.kind === "diff") this.diff = "";
  }

  add(data: string): void {
    const bytes = fromBase64(data);
    if (!bytes) throw this.#changed("is not base64");
    this.#hash.update(bytes);
    this.#size += bytes.length;
    if (this.#size > MOST_DIFF_BYTES) this.diff = undefined;
    if (this.diff !== undefined) this.diff += this.#decoder.decode(bytes, { stream: true });
  }

  end(): "checked" | "withheld" {
    const { size, sha256: digest, findings = [] } = this.#stored;
    if (this.#size === size && bytesToHex(this.#hash.digest()) === digest) return "checked";
    if (this.#size === 0 && findings.length > 0 && !this.#released) return "withheld";
    throw this.#changed(this.#size === 0 ? "is missing" : "was changed: it does not match its digest");
  }

  #changed(how: string): Error {
    const { kind, path } = this.#stored;
    return flawIn(this.#event, "changed_artifact", `records ${path ? `the file ${path}` : `a ${kind}`}, which ${how}`);
  }
}

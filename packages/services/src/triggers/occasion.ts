import type { RemitError } from "@remit/contracts";
import type { Caller } from "../access/caller.ts";

/** Something that reached a trigger, from a sender that has been verified. */
export interface Occasion {
  /** Remit's own name for it, such as `pull_request.opened`. A task takes it as trusted text. */
  event: string;
  payload?: unknown;
  /** Arrivals with one key get one receipt, and at most one run. */
  key?: string | undefined;
  /** Whether the same key with another payload is an error. */
  strict?: boolean;
  /** What it is about, such as `acme/shop#5`. Runs overlap only if they share it. */
  subject?: string;
  /** When it was due, for a schedule. */
  time?: Date;
  /** Goes before the reason in the receipt of a run that starts. */
  note?: string | undefined;
  /** Why it is not for this trigger. */
  ignored?: string;
  /** Why it is held back, though it is for this trigger. */
  skipped?: string;
  /** Why it cannot be used. */
  refused?: RemitError;
  /** In place of the trigger's repository and ref. Published work is proposed for `branch`, unless the trigger names a base. */
  source?: { url: string; ref: string; branch: string; untrusted: boolean };
  /** Whoever fires it by hand. The run is then theirs. */
  by?: Caller | undefined;
}

import type { Verification } from "@remit/contracts";
import type { Anchor } from "./anchor.ts";
import type { RecordOf } from "./format.ts";
import type { RunStory } from "./story.ts";

/** The records of one stream. Each method throws a Flaw at a fault. */
export interface Section {
  stream: string;
  take(record: RecordOf<"event" | "aside" | "artifact">): void;
  end(): void;
}

/** What the sections of one file share. */
export interface Checking {
  anchor: Anchor;
  result: Verification;
  /** Where the previous run's first event stands in the log. */
  lastStart: number;
  onRun: ((story: RunStory) => void) | undefined;
}

import type { Fault } from "@remit/contracts";
import { Flaw } from "./flaw.ts";
import type { RecordOf } from "./format.ts";
import { RunSection } from "./run.ts";
import type { Checking, Section } from "./section.ts";
import { trailSection } from "./trail.ts";

const MOST_FAULTS = 100;

export function faultOf({ code, message, seq }: Flaw, stream: string | null, line: number | null): Fault {
  return { code, message, stream, seq, line };
}

/** A file's streams, in turn. A fault ends the check of its own stream only, so that one cannot hide another. */
export class Body {
  readonly #checking: Checking;
  #section: Section | undefined;
  #fault: Fault | undefined;
  #hadTrail = false;

  constructor(checking: Checking) {
    this.#checking = checking;
  }

  get stream(): string | null {
    return this.#section?.stream ?? null;
  }

  take(record: RecordOf<"run" | "trail" | "event" | "aside" | "artifact">, line: number): void {
    if (record.record === "run" || record.record === "trail") {
      this.endSection(line);
      if (this.#hadTrail) throw new Flaw("malformed", "A stream follows the trail.");
      this.#hadTrail = record.record === "trail";
      this.#section =
        record.record === "run" ? new RunSection(this.#checking, record) : trailSection(this.#checking, record);
      return;
    }
    const [section, fault] = [this.#section, this.#fault];
    if (!section) throw new Flaw("malformed", `An ${record.record} comes before any run.`);
    if (!fault) this.#guarded(line, () => section.take(record));
    else if (
      fault.code === "dropped_event" &&
      record.record === "event" &&
      record.stream === fault.stream &&
      record.seq === fault.seq
    ) {
      fault.code = "reordered_events";
      fault.message = `Event ${record.seq} is out of order: it was swapped with a later one, or moved to line ${line}.`;
    }
  }

  endSection(line: number): void {
    if (!this.#fault) this.#guarded(line, () => this.#section?.end());
    this.#section = this.#fault = undefined;
  }

  /** Events in the signed log all differ, so as many as it has are all that it has. */
  requireWhole(): void {
    const { result, anchor } = this.#checking;
    if (result.scope?.of === "run" && result.runs.total !== 1)
      throw new Flaw("incomplete", "The file's run is missing.");
    if (result.scope?.of === "organisation" && result.events !== anchor.checkpoint.size) {
      const message = `The log has ${anchor.checkpoint.size} events, and only ${result.events} are here. A whole run is missing.`;
      throw new Flaw("incomplete", message);
    }
  }

  #guarded(line: number, check: () => void): void {
    try {
      check();
    } catch (error) {
      if (!(error instanceof Flaw)) throw error;
      const { faults } = this.#checking.result;
      this.#fault = faultOf(error, this.stream, line);
      if (faults.length < MOST_FAULTS) faults.push(this.#fault);
    }
  }
}

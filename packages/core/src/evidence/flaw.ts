import type { FaultCode } from "@remit/contracts";

/** A fault in the evidence. It ends the check of its stream. */
export class Flaw extends Error {
  override readonly name = "Flaw";
  readonly code: FaultCode;
  readonly seq: number | null;

  constructor(code: FaultCode, message: string, seq: number | null = null) {
    super(message);
    this.code = code;
    this.seq = seq;
  }
}

/** A fault of one event. `what` completes a sentence that starts by naming it. */
export function flawIn({ seq, type }: { seq: number; type: string }, code: FaultCode, what: string): Flaw {
  return new Flaw(code, `Event ${seq} (${type.slice(0, 60)}) ${what}.`, seq);
}

/** For a check of events that a run's section borrows from the trail, whose `seq` would be taken for the run's. */
export function inTrail(check: () => void): void {
  try {
    check();
  } catch (error) {
    throw error instanceof Flaw ? new Flaw(error.code, `From the organisation's trail: ${error.message}`) : error;
  }
}

import type { RunSpec } from "@remit/contracts";
import { isReadOnly } from "../gate/facts.ts";
import { payloadOf } from "./event.ts";
import { flawIn } from "./flaw.ts";
import type { Proved } from "./format.ts";

/** Works out for itself when a run became tainted, and holds each decision to that. */
export class Taints {
  tainted: boolean;
  readonly #spec: RunSpec;

  constructor(spec: RunSpec) {
    this.#spec = spec;
    this.tainted = spec.taint !== undefined;
  }

  follow(event: Proved): void {
    const { type } = event;
    if (type === "tool.sent") {
      const { connection_id } = payloadOf(event, type);
      this.tainted ||= this.#spec.connections?.find(({ id }) => id === connection_id)?.untrusted === true;
    } else if (type === "host.decision") this.#require(event, payloadOf(event, type).tainted === true);
    else if (type === "tool.decision") {
      const { tool, facts } = payloadOf(event, type);
      this.#require(event, facts.tainted);
      if (facts.read_only && !isReadOnly(this.#spec, tool)) {
        throw flawIn(event, "wrong_facts", "was decided for a read-only tool, which the RunSpec does not call so");
      }
    }
  }

  #require(event: Proved, recorded: boolean): void {
    if (recorded === this.tainted) return;
    throw flawIn(event, "wrong_facts", `was decided as if the run ${recorded ? "were" : "were not"} tainted`);
  }
}

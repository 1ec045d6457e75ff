import type { HostDecision, RunPayload, RunSpec } from "@remit/contracts";
import { endpointLabel, endpointOf, hostCall, judgeHost } from "../gate/hosts.ts";
import { canonicalJson } from "../ledger/hash.ts";
import { ENGINE_VERSION } from "../policy/judge.ts";
import { payloadOf } from "./event.ts";
import { flawIn } from "./flaw.ts";
import type { Proved } from "./format.ts";

/** Follows a run's setup and its sandbox's connections, and holds each to the RunSpec and to the events before it. */
export class Hosts {
  readonly counts = { total: 0, checked: 0 };
  readonly #spec: RunSpec;
  /** The input of each call by which the gateway asked about a host. */
  readonly #asked = new Map<string, string>();
  readonly #approved = new Set<string>();
  #phase: "before" | "setup" | "agent" = "before";
  #stopped = false;

  constructor(spec: RunSpec) {
    this.#spec = spec;
  }

  /** Takes each event after `Calls` has, which is what checks an approval's votes. */
  follow(event: Proved): void {
    const { type } = event;
    if (type === "host.decision") this.#decision(event, payloadOf(event, type));
    else if (type === "setup.started") this.#beginSetup(event);
    else if (type === "run.stop_requested") this.#stopped = true;
    else if (type === "tool.decision") this.#call(payloadOf(event, type));
    else if (type === "approval.decided") {
      const { call_id, outcome } = payloadOf(event, type);
      if (outcome === "approved") this.#approved.add(call_id);
    } else if (type === "setup.finished") this.#phase = "agent";
    else if (type === "model.replied") {
      if (this.#phase === "setup") throw flawIn(event, "wrong_facts", "shows the model called while setup ran");
      this.#phase = "agent";
    }
  }

  #beginSetup(event: Proved): void {
    if (!this.#spec.setup || this.#phase !== "before") {
      throw flawIn(event, "wrong_facts", "opens a setup that the RunSpec does not have, or that was over");
    }
    this.#phase = "setup";
  }

  #call({ call_id, tool, input, facts }: RunPayload<"tool.decision">): void {
    if (facts.origin && tool === "host") this.#asked.set(call_id, canonicalJson(input));
  }

  #decision(event: Proved, decision: HostDecision): void {
    const { verdict, stage, phase, host_exact, engine } = decision;
    this.counts.total++;
    if ((phase === "setup") !== (this.#phase === "setup")) {
      throw flawIn(event, "wrong_facts", `was decided for the ${phase}, at a time that was not its own`);
    }
    if (verdict === "allow" && this.#stopped) {
      throw flawIn(event, "unapproved_release", "opens a connection after the run was told to stop");
    }
    if (verdict === "allow" && stage === "approval") this.#requireApproval(event, decision);
    if (!host_exact) return;
    if (verdict === "allow") this.#requireRegistry(event, decision);
    const again = judgeHost(this.#spec, decision).verdict;
    const expected = stage === "policy" ? verdict : stage === "approval" ? "ask" : null;
    if (expected === null ? verdict === "allow" : again !== expected) {
      if (engine !== ENGINE_VERSION && engine >= 1) return;
      const what = `it records ${verdict} for ${endpointLabel(decision)} at the ${stage} stage, and the policy gives ${again}`;
      throw flawIn(event, "wrong_verdict", `does not follow from the frozen policy: ${what}`);
    }
    this.counts.checked++;
  }

  #requireRegistry(event: Proved, decision: HostDecision): void {
    const { registry } = decision;
    if (!registry) return;
    const bound = this.#spec.connections?.find(({ id, type }) => id === registry.connection_id && type === "registry");
    const address = URL.parse(bound?.base_url ?? "");
    const isThere = address && endpointLabel(endpointOf(address)) === endpointLabel(decision);
    if (isThere && ["GET", "HEAD"].includes(registry.method)) return;
    throw flawIn(event, "wrong_verdict", "uses a registry's credential for other than a read of that registry");
  }

  #requireApproval(event: Proved, decision: HostDecision): void {
    const { call_id = "", host_exact } = decision;
    const asked = this.#approved.has(call_id) && this.#asked.get(call_id);
    if (asked && (!host_exact || asked === canonicalJson(hostCall(decision).input))) return;
    throw flawIn(event, "unapproved_release", `opens ${endpointLabel(decision)}, which nobody had approved`);
  }
}

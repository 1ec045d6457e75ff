import { RunSpec, type StoredArtifact, type Unreplayable } from "@remit/contracts";
import { ArtifactCheck } from "./artifact.ts";
import { Calls } from "./calls.ts";
import { Chain, cutOff } from "./chain.ts";
import { checkAside, commitsTo, hashesTo, payloadOf } from "./event.ts";
import { Flaw, flawIn } from "./flaw.ts";
import type { Proved, RecordOf } from "./format.ts";
import { Hosts } from "./hosts.ts";
import { checkPublications, isOfPublishing } from "./publications.ts";
import type { Checking, Section } from "./section.ts";
import { Taints } from "./taint.ts";
import { Teller } from "./teller.ts";

const MOST_LISTED = 100;

/** One run: its RunSpec, what the trail says of it, then its events, each artifact after its own. */
export class RunSection implements Section {
  readonly stream: string;
  readonly #checking: Checking;
  readonly #run: RecordOf<"run">;
  readonly #chain: Chain;
  readonly #asides: Proved[] = [];
  readonly #released = new Set<number>();
  /** How many events an erasure covers. */
  #erased = 0;
  /** What a publication is held to. */
  readonly #work: { spec?: RunSpec; commit?: string; diff?: StoredArtifact & { seq: number } } = {};
  #calls: Calls | undefined;
  #hosts: Hosts | undefined;
  #taints: Taints | undefined;
  #teller: Teller | undefined;
  #artifact: ArtifactCheck | undefined;

  constructor(checking: Checking, run: RecordOf<"run">) {
    this.stream = run.id;
    this.#checking = checking;
    this.#run = run;
    this.#chain = new Chain(checking.anchor, run.id);
    checking.result.runs.total++;
  }

  take(record: RecordOf<"event" | "aside" | "artifact">): void {
    if (record.record === "event") this.#event(record);
    else if (record.record === "aside" && this.#chain.length === 0) this.#aside(record);
    else if (record.record === "artifact" && this.#artifact) this.#artifact.add(record.data);
    else throw new Flaw("malformed", `An ${record.record} is out of its place.`);
  }

  end(): void {
    const { result, onRun } = this.#checking;
    const { length, last } = this.#chain;
    this.#chain.end(this.#run.events);
    this.#endArtifact();
    const sealed = last?.type === "run.finished";
    if (!sealed && (this.#run.finished || this.#erased > 0)) throw cutOff(length);
    if (!sealed) result.runs.unfinished++;
    if (this.#erased > 0) result.runs.erased++;
    result.calls.approved += this.#calls?.approved ?? 0;
    if (this.#hosts?.counts.total) {
      const counts = (result.connections ??= { total: 0, checked: 0 });
      counts.total += this.#hosts.counts.total;
      counts.checked += this.#hosts.counts.checked;
    }
    checkPublications(this.#asides, { ...this.#work, tainted: this.#taints?.tainted === true });
    if (this.#teller) onRun?.(this.#teller.end());
  }

  #aside(event: Proved): void {
    checkAside(event, this.#checking.anchor);
    const { type } = event;
    const about = payloadOf(event, type === "run.erased" || isOfPublishing(type) ? type : "artifact.released");
    if (about.run_id !== this.stream)
      throw new Flaw("foreign_event", `The trail's event ${event.seq} is about another run.`);
    if (type === "run.erased") this.#erased = payloadOf(event, type).events;
    else if (type === "artifact.released") this.#released.add(payloadOf(event, "artifact.released").seq);
    this.#asides.push(event);
  }

  #event(event: Proved): void {
    const { result } = this.#checking;
    const afterSeal = this.#chain.last?.type === "run.finished";
    this.#chain.add(event, event.seq > 1 && event.seq <= this.#erased);
    this.#endArtifact();
    if (afterSeal) throw flawIn(event, "broken_link", "comes after the event that sealed the run");
    result.events++;
    if (event.seq === 1) this.#begin(event);

    if (this.#erased === 0) this.#taints?.follow(event);
    if (event.type === "tool.decision") this.#decision(event);
    else if (this.#erased === 0) this.#calls?.follow(event);
    if (this.#erased === 0) this.#hosts?.follow(event);
    if (event.type === "artifact.stored") {
      if (this.#erased > 0) result.artifacts.erased++;
      else this.#artifact = new ArtifactCheck(event, this.#released.has(event.seq));
    }
    if (this.#erased === 0) this.#noteWork(event);
    this.#teller?.event(event);
  }

  #noteWork(event: Proved): void {
    if (event.type === "run.source_resolved") this.#work.commit = payloadOf(event, event.type).commit;
    const stored = event.type === "artifact.stored" && payloadOf(event, event.type);
    if (stored && stored.kind === "diff") this.#work.diff = { ...stored, seq: event.seq };
  }

  #begin(first: Proved): void {
    const checking = this.#checking;
    const { spec: given, task } = this.#run;
    if (!hashesTo(payloadOf(first, "run.created").spec_hash, given)) {
      throw flawIn(first, "changed_spec", "froze another RunSpec than the one in the file");
    }
    if (!RunSpec.safeParse(given).success) throw flawIn(first, "malformed", "froze what is not a RunSpec");
    const spec = given as RunSpec;
    if (spec.run_id !== this.stream || spec.org_id !== checking.anchor.orgId) {
      throw flawIn(first, "changed_spec", "froze another run's RunSpec");
    }
    if (task ? !commitsTo(spec.task_hash, task.salt, task.text) : this.#erased === 0) {
      throw flawIn(first, "changed_task", `froze a task that ${task ? "was changed" : "is missing, with no erasure"}`);
    }

    const { scope } = checking.result;
    const wanted = scope?.of === "runs" ? scope.repository_id : null;
    const stray =
      (wanted && spec.source.repository_id !== wanted) || (scope?.of === "run" && scope.run_id !== this.stream);
    if (stray || first.position <= checking.lastStart) {
      throw flawIn(
        first,
        "changed_file",
        "starts a run that is out of order, repeated, or not one that the file is for",
      );
    }
    checking.lastStart = first.position;
    this.#work.spec = spec;
    this.#calls = new Calls(spec);
    this.#hosts = new Hosts(spec);
    this.#taints = new Taints(spec);
    if (checking.onRun) this.#teller = new Teller(this.#run, spec);
    for (const aside of this.#asides) this.#teller?.aside(aside);
  }

  #decision(event: Proved): void {
    const { calls, not_replayable: listed } = this.#checking.result;
    const why: Unreplayable | null = this.#erased > 0 || !this.#calls ? "erased" : this.#calls.decide(event);
    calls.total++;
    calls[why ? "not_replayable" : "checked"]++;
    if (why && listed.length < MOST_LISTED) listed.push({ run_id: this.stream, seq: event.seq, why });
    if (why !== "erased") this.#teller?.decision(event, why);
  }

  #endArtifact(): void {
    if (this.#artifact) this.#checking.result.artifacts[this.#artifact.end()]++;
    if (this.#artifact?.diff) this.#teller?.diff(this.#artifact.diff);
    this.#artifact = undefined;
  }
}

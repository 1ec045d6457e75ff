import { eventHash } from "@remit/core";
import { beforeEach, describe, expect, test } from "vitest";
import {
  decisionOn,
  eventfulRun,
  eventsOf,
  exported,
  faultsIn,
  first,
  type Line,
  lineOf,
  NIL,
  verify,
} from "./support/evidence.ts";
import { forged } from "./support/forge.ts";
import { startStack } from "./support/stack.ts";

const stack = await startStack();
await stack.start("gateway");

let original: Line[] = [];
beforeEach(async () => {
  if (original.length === 0) original = await eventfulRun(stack).then(({ org, id }) => exported(org, id));
});

describe("a record that is correctly hashed and signed", () => {
  const decided = (all: Line[], command: string, changes: object) => {
    const event = decisionOn(all, command);
    Object.assign(event.payload, changes);
    return event;
  };
  const drop = (all: Line[], ...gone: Line[]) =>
    all.splice(0, all.length, ...all.filter((line) => !gone.includes(line)));
  const releasing = (all: Line[], command: string) => {
    const release = eventsOf(all, "tool.released").at(-1)!;
    const copy = { ...release, payload: { call_ids: [decisionOn(all, command).payload.call_id] } };
    all.splice(all.indexOf(first(all, "artifact.stored")), 0, copy);
    return copy;
  };
  const setting = (event: Line, changes: object) => (Object.assign(event.payload, changes), event);

  const inserting = (all: Line[], after: Line, changes: object = {}) => {
    const copy = { ...structuredClone(after), ...changes };
    all.splice(all.indexOf(after) + 1, 0, copy);
    return copy;
  };
  const stopping = (all: Line[], after: Line) => inserting(all, after, { type: "run.stop_requested" });
  /** Passed off as redacted, or the terms would be caught first. */
  const askingFor = (all: Line[], terms: object) => {
    Object.assign(decided(all, "mkdir a", { input_exact: false }).payload.approval, terms);
    Object.assign(first(all, "approval.requested").payload.terms, terms);
    return first(all, "approval.decided");
  };

  /** Each gives the event that must be named. */
  const LIES: [string, string, (records: Line[]) => Line][] = [
    [
      "a denied command is recorded as allowed",
      "wrong_verdict",
      (all) => decided(all, "rm a", { verdict: "allow", policy_verdict: "allow" }),
    ],
    [
      "an allow is moved to another command",
      "wrong_verdict",
      (all) => decided(all, "ls", { input: { command: "rm -rf ." } }),
    ],
    ["a call that asks is recorded as allowed", "wrong_verdict", (all) => decided(all, "tee c", { verdict: "allow" })],
    [
      "a denial is hidden behind redaction",
      "wrong_verdict",
      (all) => decided(all, "rm a", { verdict: "allow", input_exact: false }),
    ],
    [
      "another policy was frozen",
      "wrong_verdict",
      (all) => ((lineOf(all, "run").spec.policies.at(-1).document.default = "deny"), decisionOn(all, "ls")),
    ],
    ["a denied call is released", "unapproved_release", (all) => releasing(all, "rm a")],
    ["a call that a person refused is released", "unapproved_release", (all) => releasing(all, "tee c")],
    [
      "a call is released before it is approved",
      "unapproved_release",
      (all) => {
        drop(all, first(all, "approval.decided"), first(all, "approval.granted"));
        return first(all, "tool.released");
      },
    ],
    [
      "an approval has no vote",
      "wrong_approval",
      (all) => (drop(all, first(all, "approval.voted")), first(all, "approval.decided")),
    ],
    [
      "an approval goes against its vote",
      "wrong_approval",
      (all) => setting(eventsOf(all, "approval.decided")[1]!, { outcome: "approved" }),
    ],
    [
      "an approval is of another input",
      "wrong_approval",
      (all) => setting(first(all, "approval.decided"), { input_digest: "0".repeat(64) }),
    ],
    [
      "an approval comes after its time",
      "wrong_approval",
      (all) => Object.assign(first(all, "approval.decided"), { at: "2999-01-01T00:00:00.000Z" }),
    ],
    [
      "the run votes for itself",
      "wrong_approval",
      (all) => Object.assign(first(all, "approval.voted"), { actor: { kind: "run", id: NIL } }),
    ],
    [
      "a person is asked on easier terms",
      "wrong_approval",
      (all) => (first(all, "approval.requested").payload.terms.expires_in_ms++, first(all, "approval.requested")),
    ],
    [
      "a grant is wider than its vote",
      "wrong_approval",
      (all) => setting(first(all, "approval.granted"), { uses_left: 9 }),
    ],
    [
      "a call rests on a grant that nobody gave",
      "wrong_facts",
      (all) => (drop(all, first(all, "approval.granted")), decisionOn(all, "mkdir b")),
    ],
    [
      "a call is decided as if nobody were watching",
      "wrong_facts",
      (all) => ((decisionOn(all, "ls").payload.facts.autonomous = true), decisionOn(all, "ls")),
    ],
    [
      "spending is understated",
      "wrong_facts",
      (all) => ((decisionOn(all, "tee c").payload.facts.counters.tokens = 0), decisionOn(all, "tee c")),
    ],
    ["a call is left out", "wrong_facts", (all) => (drop(all, decisionOn(all, "ls")), decisionOn(all, "rm a"))],
    [
      "the last call is left out",
      "wrong_facts",
      (all) => (drop(all, eventsOf(all, "tool.decision").at(-1)!), first(all, "run.finished")),
    ],
    ["an event follows the seal", "broken_link", (all) => (all.push({ ...first(all, "model.replied") }), all.at(-1)!)],
    [
      "a release follows a stop",
      "unapproved_release",
      (all) => (stopping(all, first(all, "approval.decided")), first(all, "tool.released")),
    ],
    [
      "an allow follows a stop",
      "unapproved_release",
      (all) => (stopping(all, first(all, "model.replied")), decisionOn(all, "ls")),
    ],
    [
      "a denied call has a result",
      "unapproved_release",
      (all) => {
        const denied = decisionOn(all, "rm a");
        const payload = { call_id: denied.payload.call_id, reported_by: "sandbox", is_error: false, output: "" };
        return inserting(all, denied, { type: "tool.result", payload });
      },
    ],
    [
      "a denied call is put to a vote",
      "wrong_approval",
      (all) => setting(first(all, "approval.requested"), { call_id: decisionOn(all, "rm a").payload.call_id }),
    ],
    [
      "a denial is decided again",
      "wrong_facts",
      (all) => decided(all, "mkdir a", { call_id: decisionOn(all, "rm a").payload.call_id }),
    ],
    ["one member votes twice", "wrong_approval", (all) => inserting(all, first(all, "approval.voted"))],
    ["an approval is answered twice", "wrong_approval", (all) => inserting(all, first(all, "approval.decided"))],
    ["an approval lacks its quorum", "wrong_approval", (all) => askingFor(all, { quorum: 2 })],
    ["the starter approves where they may not", "wrong_approval", (all) => askingFor(all, { allow_self: false })],
    [
      "a grant is used past its limit",
      "wrong_facts",
      (all) => (
        decided(all, "mkdir b", { input_exact: false }).payload.grants_used[0].uses++,
        decisionOn(all, "mkdir b")
      ),
    ],
    [
      "a call claims more of a grant than was given",
      "wrong_facts",
      (all) => (decisionOn(all, "mkdir b").payload.facts.grants[0].patterns.push("tee"), decisionOn(all, "mkdir b")),
    ],
    [
      "the RunSpec is another run's",
      "changed_spec",
      (all) => ((lineOf(all, "run").spec.run_id = NIL), first(all, "run.created")),
    ],
    [
      "the RunSpec is no RunSpec",
      "malformed",
      (all) => (delete lineOf(all, "run").spec.policies, first(all, "run.created")),
    ],
    ["a decision has no verdict", "malformed", (all) => decided(all, "ls", { verdict: "maybe" })],
    [
      "the run is not the one that was asked for",
      "changed_file",
      (all) => ((all[0]!.scope.run_id = NIL), first(all, "run.created")),
    ],
  ];
  test.each(LIES)("is refused when %s", async (_name, code, lie) => {
    let named: Line = {};
    const file = forged(original, (records) => void (named = lie(records)));
    expect(faultsIn(await verify(file.records, file.key))).toEqual([[code, named.seq]]);
  });

  test("is refused when its chain or its frame does not hold", async () => {
    const faultsWith = async (afterChain: (all: Line[]) => unknown) => {
      const file = forged(original, () => {}, afterChain);
      return faultsIn(await verify(file.records, file.key));
    };
    const last = eventsOf(original).length;
    const unlink = (event: Line) => (event.hash = eventHash(Object.assign(event, { prev_hash: event.hash }) as never));
    expect(await faultsWith(() => {})).toEqual([]);
    expect(await faultsWith((all) => unlink(all.at(-1)!))).toEqual([["broken_link", last]]);
    expect(await faultsWith((all) => lineOf(all, "run").events--)).toEqual([["changed_file", last]]);
    expect(await faultsWith((all) => (all[0]!.organisation.id = NIL))).toEqual([["changed_file", null]]);
    expect(await faultsWith((all) => all.splice(2))).toEqual([["incomplete", null]]);
    expect(await faultsWith((all) => ((all[0]!.scope = { of: "organisation" }), all.splice(2)))).toEqual([
      ["incomplete", null],
    ]);
  });

  test("is reported as not ended when its tail is left off, and cannot also claim to have finished", async () => {
    const cut = (finished: boolean) => {
      const file = forged(original, (all) => {
        all.splice(all.indexOf(first(all, "approval.requested")));
        lineOf(all, "run").finished = finished;
      });
      return verify(file.records, file.key);
    };
    expect(await cut(false)).toMatchObject({ ok: true, runs: { total: 1, unfinished: 1 } });
    expect(faultsIn(await cut(true))).toEqual([["cut_off", first(original, "approval.requested").seq]]);
  });

  test("is not replayable, and not tampered with, when another engine came to another verdict", async () => {
    const file = forged(
      original,
      (all) => void (decided(all, "ls", { input: { command: "rm a" } }).payload.facts.engine += 1),
    );
    const { ok, calls, not_replayable } = await verify(file.records, file.key);
    expect([ok, calls.checked, not_replayable[0]]).toMatchObject([true, 4, { why: "other_engine" }]);
  });
});

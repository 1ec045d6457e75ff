import { gzipSync } from "node:zlib";
import * as fc from "fast-check";
import { beforeEach, describe, expect, test } from "vitest";
import {
  decisionOn,
  eventfulRun,
  eventsOf,
  exported,
  faultsIn,
  fileOf,
  first,
  keyOf,
  lineOf,
  NIL,
  type Line,
  verify,
} from "./support/evidence.ts";
import { rechain, signerFor } from "./support/forge.ts";
import { endedRun } from "./support/forgetting.ts";
import { startStack } from "./support/stack.ts";

const stack = await startStack();
await stack.start("gateway");

let [original, otherRun, key]: [Line[], Line[], string] = [[], [], ""];
// Once, but inside a test, which is what stops the scripted model.
beforeEach(async () => {
  if (key) return;
  const { org, id } = await eventfulRun(stack);
  otherRun = await exported(org, await endedRun(org));
  [original, key] = [await exported(org, id), await keyOf(org)];
});

test("an honest file verifies, with each verdict derived again but the redacted one", async () => {
  const redacted = eventsOf(original, "tool.decision").at(-1)!;
  expect(await verify(original, key)).toMatchObject({
    ok: true,
    witnessed: false,
    events: eventsOf(original).length,
    runs: { total: 1, unfinished: 0, erased: 0 },
    calls: { total: 6, checked: 5, not_replayable: 1, approved: 1 },
    not_replayable: [{ seq: redacted.seq, why: "redacted" }],
    artifacts: { checked: 3, withheld: 0, erased: 0 },
  });
});

describe("the verifier names the fault and the event", () => {
  /** Each changes the records, and gives the event that must be named. */
  const CHANGES: [string, string, (records: Line[]) => number | null][] = [
    [
      "an edited payload",
      "edited_payload",
      (all) => ((decisionOn(all, "rm a").payload.verdict = "allow"), decisionOn(all, "rm a").seq),
    ],
    [
      "an edited actor",
      "edited_event",
      (all) => ((first(all, "approval.voted").actor.id = NIL), first(all, "approval.voted").seq),
    ],
    [
      "a payload that is gone with no erasure",
      "missing_payload",
      (all) => Object.assign(decisionOn(all, "rm a"), { salt: null, payload: null }).seq,
    ],
    ["a dropped event", "dropped_event", (all) => all.splice(all.indexOf(decisionOn(all, "rm a")), 1)[0]!.seq],
    [
      "two swapped",
      "reordered_events",
      (all) => {
        const at = all.indexOf(decisionOn(all, "ls"));
        return all.splice(at, 2, all[at + 1]!, all[at]!)[0]!.seq;
      },
    ],
    ["an event twice", "reordered_events", (all) => (all.splice(5, 0, all[4]!), all[4]!.seq)],
    ["a cut-off tail", "cut_off", (all) => all.splice(all.indexOf(decisionOn(all, "tee c")))[0]!.seq],
    [
      "a cut-off tail that is counted and closed again",
      "cut_off",
      (all) => {
        const [{ seq }] = all.splice(-2, 1) as [Line];
        lineOf(all, "run").events--;
        return seq;
      },
    ],
    ["another run's event", "foreign_event", (all) => (all.splice(4, 1, eventsOf(otherRun)[1]!), 2)],
    [
      "a chain that was hashed again",
      "not_in_log",
      (all) => {
        const event = decisionOn(all, "rm a");
        event.payload.input.command = "ls";
        rechain(eventsOf(all));
        return event.seq;
      },
    ],
    ["a changed RunSpec", "changed_spec", (all) => (lineOf(all, "run").spec.policies.at(-1).document.rules.pop(), 1)],
    ["a changed task", "changed_task", (all) => ((lineOf(all, "run").task.text = "Break it."), 1)],
    ["a task that is gone", "changed_task", (all) => ((lineOf(all, "run").task = null), 1)],
    [
      "a changed artifact",
      "changed_artifact",
      (all) => ((lineOf(all, "artifact").data = btoa("other")), first(all, "artifact.stored").seq),
    ],
    [
      "a dropped artifact",
      "changed_artifact",
      (all) => (all.splice(all.indexOf(lineOf(all, "artifact")), 1), first(all, "artifact.stored").seq),
    ],
    [
      "an artifact that is not base64",
      "changed_artifact",
      (all) => ((lineOf(all, "artifact").data += "!"), first(all, "artifact.stored").seq),
    ],
    ["a changed name", "changed_file", (all) => ((lineOf(all, "run").repository = "other"), null)],
    ["a missing closing signature", "cut_off", (all) => (all.pop(), null)],
    [
      "a changed checkpoint",
      "bad_signature",
      (all) => ((all[0]!.checkpoint = all[0]!.checkpoint.replace(/\n\d+\n/, "\n1\n")), null),
    ],
    ["another file's closing signature", "changed_file", (all) => (all.splice(-1, 1, otherRun.at(-1)!), null)],
    [
      "a closing signature by another key",
      "bad_signature",
      (all) => {
        const end = all.at(-1)!;
        end.note = signerFor(key.split("+")[0]!).note(end.note.replace(/\n— .*\n$/, ""));
        return null;
      },
    ],
    ["a later format", "unknown_format", (all) => (all[0]!.format++, null)],
  ];
  test.each(CHANGES)("for %s", async (_name, code, change) => {
    const records = structuredClone(original);
    const seq = change(records);
    const result = await verify(records, key);
    expect([result.ok, faultsIn(result)]).toEqual([false, [[code, seq]]]);
    if (seq) expect(result.faults[0]!.message).toMatch(new RegExp(`event ${seq}\\b`, "i"));
  });

  test("for the wrong key, even one of the same name", async () => {
    const { faults } = await verify(original, signerFor(key.split("+")[0]!).key);
    expect(faults).toMatchObject([{ code: "wrong_key", message: expect.stringContaining(key.split("+")[1]!) }]);
  });
});

function pathsIn(value: unknown, path: string[] = []): string[][] {
  if (typeof value !== "object" || value === null) return [path];
  return [path, ...Object.entries(value).flatMap(([name, member]) => pathsIn(member, [...path, name]))];
}

/** The smallest change that keeps the type, which is the hardest to notice. */
function nudged(value: unknown, at: number): unknown {
  if (typeof value === "number") return value + 1;
  if (typeof value === "boolean") return !value;
  if (typeof value !== "string")
    return Array.isArray(value) ? [...value, value[0] ?? "0"] : { ...(value as object), more: 0 };
  const place = at % (value.length || 1);
  return value.slice(0, place) + (value[place] === "1" ? "2" : "1") + value.slice(place + 1);
}

test("any one value that is changed, replaced or removed is caught", async () => {
  // By kind of value, or the many hashes of the proofs would take nearly every turn.
  const kinds = [
    ...Map.groupBy(pathsIn(original).slice(1), ([line, ...rest]) =>
      [original[Number(line)]!.type, original[Number(line)]!.record, ...rest].join().replaceAll(/,\d+/g, ","),
    ).values(),
  ];
  const how = fc.oneof(
    fc.constant("nudge"),
    fc.constant("remove"),
    fc.jsonValue({ maxDepth: 1 }).map((value) => ({ value })),
  );
  const changed = fc.asyncProperty(fc.constantFrom(...kinds), fc.nat(), how, async (paths, pick, change) => {
    const path = paths[pick % paths.length]!;
    const records = structuredClone(original);
    const [holder, name] = [path.slice(0, -1).reduce<Line>((value, step) => value[step], records), path.at(-1)!];
    if (change === "nudge") holder[name] = nudged(holder[name], pick);
    else if (change !== "remove") holder[name] = change.value;
    else if (Array.isArray(holder)) holder.splice(Number(name), 1);
    else delete holder[name];
    fc.pre(fileOf(records) !== fileOf(original));
    expect([path, (await verify(records, key)).ok]).toEqual([path, false]);
  });
  const everyKind = kinds.map((paths, at): [string[][], number, "nudge"] => [paths, at, "nudge"]);
  await fc.assert(changed, { seed: 1, numRuns: everyKind.length + 200, examples: everyKind });
});

test("a file reads the same however it was saved", async () => {
  const text = fileOf(original);
  const respelt = original.map((line) =>
    JSON.stringify(Object.fromEntries(Object.entries(line).reverse()), null, 1).replaceAll("\n", " "),
  );
  for (const saved of [
    `\ufeff${text.replaceAll("\n", "\r\n")}`,
    `\n${text.replaceAll("\n", "\n\n")}`.trimEnd(),
    Buffer.from(`\ufeff${text}`, "utf16le"),
    respelt.join("\r"),
  ])
    expect((await verify(saved, key)).faults).toEqual([]);
});

test("what is no evidence file is refused with its cause", async () => {
  const text = fileOf(original);
  for (const [file, cause] of [
    ["", "empty"],
    [gzipSync(text), "unpack"],
    [text.slice(0, -20), "cut off"],
    ["[".repeat(100_000), "nested"],
    [text.replace('"verdict":"deny"', '"verdict":"allow","verdict":"deny"'), "twice"],
    [text + fileOf(otherRun), "after its end"],
    [fileOf(original.slice(1)), "does not start"],
    [fileOf(original.toSpliced(1, 1)), '"run" is out of its place'],
    [fileOf(original.toSpliced(2, 1)), "before any run"],
    [fileOf([...original.slice(0, 4), lineOf(original, "artifact")]), "artifact is out of its place"],
    [fileOf([{ ...original[0], checkpoint: "none" }]), "not a C2SP checkpoint"],
    [fileOf([original[0]!, { record: "other" }]), "not a record"],
    [text.replace('"repository":"', '"repository":"\\ud800'), "RFC 8785"],
    [" ".repeat(65 * 2 ** 20), "64 MiB"],
  ] as const)
    expect((await verify(file, key)).faults).toMatchObject([
      { code: "malformed", message: expect.stringContaining(cause) },
    ]);
});

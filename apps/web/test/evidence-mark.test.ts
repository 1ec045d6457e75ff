import type { Verification } from "@remit/contracts";
import { expect, test } from "vitest";
import { type Check, markOf, resultOf } from "../src/lib/evidence-mark.ts";

const passed = { ok: true, witnessed: false, runs: { unfinished: 0 }, calls: { not_replayable: 2 } } as Verification;

test.each<[string, Partial<Check>]>([
  ["Not checked", {}],
  ["Checking", { data: passed, isFetching: true }],
  ["Could not be checked", { data: passed, error: new Error("Down.") }],
  ["Failed its check", { data: { ...passed, ok: false } }],
  ["Verified so far", { data: { ...passed, runs: { ...passed.runs, unfinished: 1 } } }],
  ["Verified", { data: passed }],
])("the mark says %s", (label, check) => {
  const verified = label.startsWith("Verified");
  const mark = markOf({ data: undefined, error: null, isFetching: false, ...check });
  expect([mark.label, mark.tone === "good"]).toEqual([label, verified]);
  expect(mark.caveats).toEqual(verified ? ["2 calls not replayable", "not witnessed"] : []);
});

test("an earlier result is not shown while another is asked for, or after that fails", () => {
  const checks = [{}, { isFetching: true }, { error: new Error("Down.") }];
  const shown = checks.map((check) => resultOf({ data: passed, error: null, isFetching: false, ...check }));
  expect(shown).toEqual([passed, undefined, undefined]);
});

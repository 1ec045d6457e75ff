import { expect, test } from "vitest";
import { judgeCall } from "../src/index.ts";
import { CASES_POLICY, lines, readCase } from "./support.ts";

test.each(lines(readCase("calls.jsonl")).map((line) => JSON.parse(line)))("$expect: $why", (sample) => {
  expect(judgeCall([CASES_POLICY], sample).verdict).toBe(sample.expect);
});

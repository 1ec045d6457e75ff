import { expect, test } from "vitest";
import { createTail } from "../src/harnesses/tail.ts";

test.each([
  [["all of it\n"], "all of it"],
  [["key SEC", "RET and", " so"], "and so"],
  [["cut between", " its words!"], "its words!"],
  [["one-word-that-is-all\n"], "at-is-all"],
])("the last ten characters of %j start with a whole word, if they have one", (chunks, expected) => {
  const tail = createTail(10);
  chunks.forEach(tail.add);
  expect(tail.text()).toBe(expected);
});

import * as fc from "fast-check";
import { expect, test } from "vitest";
import { readBody } from "../src/dialects/allow-list.ts";
import { countValues } from "../src/dialects/shape.ts";
import { Busy, createAdmission } from "../src/facade/admission.ts";

const MIB = 2 ** 20;

test("a run, an organisation and the gateway each have a ceiling, and room comes back", () => {
  const admit = createAdmission();
  const fill = (org_id: string, run_id: string) => [1, 2, 3, 4].map(() => admit({ org_id, run_id }, 32 * MIB));
  const [first] = fill("a", "a1");
  expect(() => admit({ org_id: "a", run_id: "a1" }, 1)).toThrow("This run has too many");
  fill("a", "a2");
  expect(() => admit({ org_id: "a", run_id: "a3" }, 1)).toThrow("This organisation has too many");
  fill("b", "b1");
  fill("b", "b2");
  expect(() => admit({ org_id: "c", run_id: "c1" }, 1)).toThrow("This gateway has too many");

  first![Symbol.dispose]();
  const small = admit({ org_id: "c", run_id: "c1" }, MIB);
  expect(() => small.add(32 * MIB)).toThrow(Busy);
  small.add(31 * MIB);
  small[Symbol.dispose]();
  expect(() => admit({ org_id: "a", run_id: "a1" }, 32 * MIB)).not.toThrow();
});

test("values are counted as a parser would find them, whatever the strings hold", async () => {
  const count = (value: unknown): number =>
    typeof value === "object" && value !== null
      ? Object.values(value).reduce<number>(
          (sum, member) => sum + count(member),
          Math.max(1, Object.keys(value).length),
        )
      : 0;
  const stringUnit = fc.constantFrom(...'"\\[]{},a é'.split(""));
  await fc.assert(
    fc.property(fc.jsonValue({ stringUnit }), (value) => countValues(JSON.stringify(value, null, 1)) === count(value)),
    { seed: 1, numRuns: 500 },
  );
});

test("a request is weighed before it is parsed, and one of too many values is refused", () => {
  const weighed: number[] = [];
  const read = (lists: number) => {
    const body = Buffer.from(`{"model":"m","metadata":[${"[],".repeat(lists)}0]}`);
    return readBody({ url: "", headers: {}, body, weigh: (bytes) => void weighed.push(bytes) }, "m");
  };
  expect(read(1000).metadata).toHaveLength(1001);
  expect(weighed).toEqual([2003 * 64]);
  expect(() => read(500_000)).toThrow("more than a million values");
});

import assert from "node:assert/strict";
import { test } from "node:test";
import { total } from "../src/total.js";

await test("an empty basket costs nothing", () => {
  assert.equal(total([]), 0);
});

await test("takes the discount off", () => {
  assert.equal(total([{ price: 1000, quantity: 1 }], 10), 900);
});

await test("counts each item as often as it was ordered", () => {
  assert.equal(total([{ price: 250, quantity: 3 }]), 750);
});

import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { TokenUsage } from "@remit/contracts";
import { costOf } from "@remit/core";
import { priceFor } from "@remit/services";
import type { SuiteResult } from "./suite.ts";

interface Vector {
  provider: string;
  model: string;
  usage: {
    input_tokens: number;
    output_tokens: number;
    cache_read_input_tokens: number;
    cache_creation_input_tokens: number;
    cache_creation: { ephemeral_1h_input_tokens: number };
  };
  cost_usd: string;
}

const PRICED_AT = new Date("2025-11-06T12:00Z");

function tokensOf({ usage }: Vector): TokenUsage {
  const forAnHour = usage.cache_creation.ephemeral_1h_input_tokens;
  return {
    input: usage.input_tokens,
    output: usage.output_tokens,
    cache_read: usage.cache_read_input_tokens,
    cache_write: usage.cache_creation_input_tokens - forAnHour,
    cache_write_1h: forAnHour,
  };
}

/** Usage recorded from real replies, with the cost that another project computes for it. */
export function checkUsage(folder: string): SuiteResult {
  const result: SuiteResult = { matched: 0, mismatches: [], uncovered: [] };
  for (const [index, line] of readFileSync(join(folder, "usage.jsonl"), "utf8").trim().split("\n").entries()) {
    const vector = JSON.parse(line) as Vector;
    if (vector.provider !== "anthropic") {
      result.uncovered.push(`Remit has no ${vector.provider} dialect`);
      continue;
    }
    const nano = costOf(priceFor(vector.model, PRICED_AT), tokensOf(vector));
    const expected = Math.round(Number(vector.cost_usd) * 1e9);
    if (nano === expected) result.matched++;
    else result.mismatches.push(`line ${index + 1}, ${vector.model}: ${nano} nano-dollars, and not ${expected}`);
  }
  return result;
}

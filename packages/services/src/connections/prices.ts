import { calcPrice, type ModelPrice } from "@pydantic/genai-prices";
import type { ModelProvider, Price, PriceDocument, Rates } from "@remit/contracts";

type Listed = ModelPrice[keyof ModelPrice];

/** Where a price names no cache rates, Anthropic's multiples of the input rate apply to writes, and reads save nothing. */
export function ratesOf({ input, output, ...cache }: PriceDocument, provider: ModelProvider = "anthropic"): Rates {
  const micro = (usd: number): number => Math.round(usd * 1e6);
  return {
    input: micro(input),
    output: micro(output),
    cache_read: micro(cache.cache_read ?? input),
    cache_write: micro(cache.cache_write ?? input * (provider === "anthropic" ? 1.25 : 1)),
    cache_write_1h: micro(cache.cache_write_1h ?? input * 2),
  };
}

function rateAbove(listed: Listed, tokens: number): number | undefined {
  if (typeof listed !== "object") return listed;
  return listed.tiers.findLast(({ start }) => start <= tokens)?.price ?? listed.base;
}

/** The list price of a model, from the bundled data. */
export function priceFor(model: string, at: Date, provider: ModelProvider = "anthropic"): Price | null {
  const listed = calcPrice({}, model, { providerId: provider, timestamp: at })?.model_price;
  if (listed?.input_mtok === undefined || listed.output_mtok === undefined) return null;
  const ratesAbove = (tokens: number): Rates =>
    ratesOf(
      {
        input: rateAbove(listed.input_mtok, tokens) ?? 0,
        output: rateAbove(listed.output_mtok, tokens) ?? 0,
        cache_read: rateAbove(listed.cache_read_mtok, tokens),
        cache_write: rateAbove(listed.cache_write_mtok, tokens),
        cache_write_1h: rateAbove(listed.cache_write_1h_mtok, tokens),
      },
      provider,
    );
  const starts = Object.values(listed).flatMap((rate) =>
    typeof rate === "object" ? rate.tiers.map(({ start }) => start) : [],
  );
  const tiers = [...new Set(starts)]
    .sort((a, b) => a - b)
    .map((start) => ({ above_tokens: start, rates: ratesAbove(start) }));
  return { base: ratesAbove(-1), tiers };
}

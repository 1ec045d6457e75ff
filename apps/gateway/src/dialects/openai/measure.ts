import { type Fields, isFields } from "../json.ts";
import { type Measure, promptMeter, SMALLEST_USEFUL_OUTPUT } from "../tokens.ts";
import { isFromModel, itemsOf, type RequestBody } from "./wire.ts";

/** The small models count an image as many times the tokens of the large ones. */
const IMAGE_TOKENS = 50_000;
/** For a request that sets no limit, as Codex's do. Reasoning counts towards it. */
const USUAL_OUTPUT = 32_000;

export function measurePrompt(runId: string, body: RequestBody): Measure {
  const meter = promptMeter(runId, IMAGE_TOKENS);
  const { input: _input, max_output_tokens, stream: _stream, metadata: _a, client_metadata: _b, ...settings } = body;
  meter.add(settings);
  let inTurn = false;
  for (const item of itemsOf(body)) {
    if (isFromModel(item) && !inTurn) meter.turn();
    inTurn = isFromModel(item);
    meter.add(item);
    const parts: Fields[] = [item.content, item.output].flat().filter(isFields);
    for (const part of parts) {
      if (part.type === "input_image") meter.media("image", part.image_url);
      if (part.type === "input_file") meter.media("pdf", part.file_data);
    }
  }
  const maxOutput = max_output_tokens ?? USUAL_OUTPUT;
  // The provider writes to its cache unasked, and bills for that on newer models.
  return {
    ...meter.finish(),
    demand: { billedAs: "cache_write", maxOutput, minOutput: Math.min(SMALLEST_USEFUL_OUTPUT, maxOutput) },
  };
}

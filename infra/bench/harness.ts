import { startBareHarness } from "./bare-harness.ts";
import { MODEL, MODEL_KEY } from "./conversation.ts";
import type { Reading } from "./figure.ts";
import { openRealRuns } from "./real-runs.ts";
import { inTurns, median } from "./sampling.ts";
import { startTimedModel, taskOf, type Times } from "./timed-model.ts";

const CALLS = 50;
const ROUNDS = { warming: 3, start: 15, whole: 7 };

/** Claude Code through Remit, beside the same program with the same options and tools, started by itself. */
export async function benchHarness(): Promise<Reading[]> {
  await using model = await startTimedModel();
  await using runs = await openRealRuns(model.url);
  await using bare = await startBareHarness();
  const first = await runs.start(taskOf(0));
  await first.ended;
  const { tools } = (await runs.client.call("getRunSpec", { run_id: first.id })).spec;
  const launch = {
    run_token: MODEL_KEY,
    model: MODEL,
    tools: tools.flatMap(({ name, mcp }) => (mcp ? [] : name)),
    max_output_tokens: null,
    thinking_tokens: null,
  };
  const measure = (rounds: number, task: string): Promise<Record<"remit" | "baseline", Times[]>> =>
    inTurns(rounds, {
      remit: () => model.time(() => runs.start(task)),
      baseline: () => bare.run({ ...launch, task }),
    });
  const middle = (times: Record<"remit" | "baseline", Times[]>, of: keyof Times) => ({
    remit: median(times.remit.map((one) => one[of])),
    baseline: median(times.baseline.map((one) => one[of])),
  });

  await measure(ROUNDS.warming, taskOf(CALLS));
  const [short, long] = [await measure(ROUNDS.start, taskOf(0)), await measure(ROUNDS.whole, taskOf(CALLS))];
  return [
    { name: "Run accepted to first model request", unit: "ms", ...middle(short, "firstRequest"), target: 1.5 },
    { name: `A whole ${CALLS}-call run, instant model`, unit: "ms", ...middle(long, "whole"), target: 1.25 },
  ];
}

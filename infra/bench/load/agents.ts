import { type Script, startScriptedModel } from "@remit/testkit";
import { MODEL_KEY } from "../conversation.ts";
import { amount } from "../figure.ts";
import { openRealRuns } from "../real-runs.ts";
import { lookAround, taskOf } from "../timed-model.ts";
import type { Check } from "./check.ts";

const CALLS = 10;
const GATHERING_MS = 5 * 60_000;

/** Real harnesses in real sandboxes. The model answers none of them until all have asked, so all are alive at once. */
export async function holdAgents(count: number): Promise<Check[]> {
  const all = Promise.withResolvers<void>();
  const patience = setTimeout(all.resolve, GATHERING_MS);
  let [waiting, together] = [0, 0];
  const script: Script = async (turn) => {
    if (turn.step === 0) {
      together = Math.max(together, ++waiting);
      if (waiting === count) all.resolve();
      await all.promise;
      waiting--;
    }
    return lookAround(turn);
  };
  await using stack = new AsyncDisposableStack();
  stack.defer(() => clearTimeout(patience));
  const model = stack.adopt(await startScriptedModel({ key: MODEL_KEY, script }), (started) => started.close());
  const runs = stack.use(await openRealRuns(model.url, { REMIT_MAX_RUNS: String(count) }));

  const began = performance.now();
  const ended = await Promise.allSettled(
    Array.from({ length: count }, async () => {
      const { id, ended: sealed } = await runs.start(taskOf(CALLS));
      await sealed;
      const { usage } = await runs.client.call("getRun", { run_id: id });
      const { faults } = await runs.client.call("verifyRun", { run_id: id });
      if (usage.tool_calls !== CALLS || faults.length > 0) throw new Error(`Run ${id} is not as it should be.`);
    }),
  );
  const failures = ended.flatMap((one) => (one.status === "rejected" ? String(one.reason) : []));
  const took = amount((performance.now() - began) / 1000, "s");
  return [
    {
      name: `${count} sandboxed agents at once`,
      found:
        `${together} were alive together, and ${count - failures.length} completed and verified, in ${took}. ${failures[0] ?? ""}`.trim(),
      met: together === count && failures.length === 0,
    },
  ];
}

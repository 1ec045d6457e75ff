import type { Script } from "../../packages/testkit/src/model/script.ts";
import { startScriptedModel } from "../../packages/testkit/src/model/server.ts";
import { MODEL_KEY } from "./conversation.ts";

export interface TimedModel extends AsyncDisposable {
  url: string;
  /** Times one conversation, from when `begin` returns to its first request and to when what `begin` gave settles. */
  time(begin: () => Promise<{ ended: Promise<unknown> }>): Promise<Times>;
}

export interface Times {
  firstRequest: number;
  whole: number;
}

/** A task names how many tool calls it takes. */
export const taskOf = (calls: number): string => `Look at the totals in ${calls} calls.`;
const callsOf = (task: string): number => Number(/in (\d+) calls/.exec(task)?.[1]);

/** One call a reply: a search, then a read, and so on. */
export const lookAround: Script = ({ task, step, results }) => {
  const failed = results.find(({ isError }) => isError);
  if (failed) throw new Error(`A call failed: ${failed.text}`);
  if (step >= callsOf(task)) return { text: "Done." };
  const call =
    step % 2 === 0
      ? { tool: "Bash", input: { command: `grep -rn total src test | head -${step + 1}` } }
      : { tool: "Read", input: { file_path: "/workspace/src/total.js", limit: step } };
  return { text: "Next.", calls: [call] };
};

/** The scripted model, which answers at once. */
export async function startTimedModel(): Promise<TimedModel> {
  let asked: { at: number; task: string }[] = [];
  const script: Script = (turn) => {
    asked.push({ at: performance.now(), task: turn.task });
    return lookAround(turn);
  };
  const model = await startScriptedModel({ key: MODEL_KEY, script });
  return {
    url: model.url,
    async time(begin) {
      asked = [];
      model.requests.length = 0;
      const { ended } = await begin();
      const began = performance.now();
      await ended;
      const [first] = asked;
      if (!first || asked.length !== callsOf(first.task) + 1) throw new Error(`A run made ${asked.length} requests.`);
      return { firstRequest: first.at - began, whole: performance.now() - began };
    },
    [Symbol.asyncDispose]: () => model.close(),
  };
}

import { NewRun, type TriggerSettings, type TriggerTrial } from "@remit/contracts";
import { compileFilter } from "./filter.ts";
import { TemplateError, type Values } from "./placeholders.ts";
import { renderRef, renderTask } from "./task.ts";

/** What a trigger makes of one arrival, before anything about its owner or its other runs is known. */
export function planArrival(
  { when, task, ref }: Pick<TriggerSettings, "when" | "task" | "ref">,
  values: Values,
  hide?: (text: string) => string,
): TriggerTrial {
  const nothing = { task: null, ref: null };
  const mismatch = when ? compileFilter(when)(values) : null;
  if (mismatch) return { matches: false, problem: mismatch, ...nothing };
  try {
    const chosen = ref ? renderRef(ref, values) : null;
    if (chosen !== null && !NewRun.shape.ref.safeParse(chosen).success) {
      throw new TemplateError("What the payload gives for `ref` is not a branch, a tag or a commit.");
    }
    return { matches: true, problem: null, task: renderTask(task, values, hide), ref: chosen };
  } catch (error) {
    if (error instanceof TemplateError) return { matches: true, problem: error.message, ...nothing };
    throw error;
  }
}

import { STUB_TOOL } from "@remit/core";
import type { ReportedResult } from "@remit/services";
import { isCallId, refIn, type StubbedHistory, stubbedHistory } from "../calls.ts";
import { type Fields, parseFields } from "../json.ts";
import { type CallItem, CALLS, isCall, isFromModel, isResult, type Item, qualifier, withInput } from "./wire.ts";

export function stubsIn(items: readonly Item[]): StubbedHistory & { denials: ReadonlySet<Item> } {
  return stubbedHistory(items, {
    stub(item) {
      const input = isCall(item) && item.name === STUB_TOOL ? item[CALLS[item.type].member] : undefined;
      const ref = typeof input === "string" ? refIn(parseFields(input)) : undefined;
      return ref === undefined ? undefined : { ref, callId: item.call_id };
    },
    answers: (item) => (isResult(item) ? item.call_id : undefined),
    putCall(item, { tool, input }) {
      // A stub keeps its call's namespace.
      const name = tool.startsWith(qualifier(item)) ? tool.slice(qualifier(item).length) : tool;
      Object.assign(item, { name }, withInput(item as CallItem, input));
    },
    putAnswer: (item, { text }) => Object.assign(item, { output: text }),
  });
}

/** Given only its id, the provider would look a piece of reasoning up among all that it keeps for the key. */
export function withoutReference(item: Item): Item {
  return item.type === "reasoning" && !item.encrypted_content ? { ...item, id: undefined } : item;
}

/** Codex heads what a command printed with lines of its own. */
const CODEX_HEAD =
  /^(?:(?:Chunk ID:|Wall time:|Original token count:|Exit code:|Process (?:exited|running) with) .*\n|Output:\n(?=Exit code:))+Output:\n/;

function readOutput(output: unknown): Omit<ReportedResult, "modelId"> {
  const parts = typeof output === "string" ? [{ text: output }] : ((output ?? []) as Fields[]);
  const whole = parts.map(({ type, text }) => (typeof text === "string" ? text : `[${String(type)}]`)).join("\n");
  const head = CODEX_HEAD.exec(whole.slice(0, 1000))?.[0] ?? "";
  const failed = /^(?:Exit code:|Process exited with code) -?[1-9].*\n/m.exec(head)?.[0];
  const running = /^Process running.*\n/m.exec(head)?.[0];
  return { isError: failed !== undefined, output: `${failed ?? running ?? ""}${whole.slice(head.length)}`.trimEnd() };
}

/** The results that the harness reports for the model's last turn. */
export function latestResults(items: readonly Item[]): ReportedResult[] {
  return items
    .slice(items.findLastIndex(isFromModel) + 1)
    .flatMap((item) =>
      isResult(item) && isCallId(item.call_id) ? { modelId: item.call_id, ...readOutput(item.output) } : [],
    );
}

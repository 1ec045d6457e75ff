import { STUB_TOOL } from "@remit/core";
import type { ReportedResult } from "@remit/services";
import { isCallId, refIn, type StubbedHistory, stubbedHistory } from "../calls.ts";
import { type Block, blocksOf, type Message } from "./wire.ts";

/** Claude Code appends its notices, such as that a background task has ended, to whichever result comes last. */
function harnessNotes(content: Block["content"]): string {
  const text = textOf(content);
  const start = text.indexOf("<system-reminder>");
  return start < 0 ? "" : `\n\n${text.slice(start)}`;
}

export function stubsIn(messages: readonly Message[]): StubbedHistory & { denials: ReadonlySet<Block> } {
  const blocks = messages.flatMap(({ content }) => blocksOf(content));
  return stubbedHistory(blocks, {
    stub({ type, name, id, input }) {
      const ref = type === "tool_use" && name === STUB_TOOL ? refIn(input) : undefined;
      return ref === undefined ? undefined : { ref, callId: id };
    },
    answers: (block) => (block.type === "tool_result" ? block.tool_use_id : undefined),
    putCall: (block, { tool, input }) => Object.assign(block, { name: tool, input }),
    putAnswer: (block, { text, isError }) =>
      Object.assign(block, { content: text + harnessNotes(block.content), is_error: isError }),
  });
}

function textOf(content: Block["content"]): string {
  return blocksOf(content)
    .map(({ type, text }) => (typeof text === "string" ? text : `[${type}]`))
    .join("\n");
}

/** Claude Code ends each turn's last result with this. It is no part of what the tool said. */
const TOKEN_COUNT = /<system-reminder>\n<total_tokens>\d+ tokens left<\/total_tokens>\n<\/system-reminder>\n?$/;

/** The results that the harness reports for the model's last turn. */
export function latestResults(messages: readonly Message[]): ReportedResult[] {
  const latest = messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1);
  return latest
    .flatMap(({ content }) => blocksOf(content))
    .flatMap(({ type, tool_use_id: modelId, is_error, content }) =>
      type === "tool_result" && isCallId(modelId)
        ? { modelId, isError: is_error === true, output: textOf(content).replace(TOKEN_COUNT, "").trimEnd() }
        : [],
    );
}

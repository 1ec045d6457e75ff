import type { KeptCall, ReportedResult } from "@remit/services";
import { Refusal } from "../dialect.ts";
import { isFields } from "../json.ts";
import { type Block, blocksOf, type Message, STUB_TOOL } from "./wire.ts";

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

/** A model may give a call any id. One that fits here can be stored and looked up. */
export function isCallId(id: unknown): id is string {
  return typeof id === "string" && /^[\x21-\x7e]{1,200}$/.test(id);
}

function refOf({ type, name, input }: Block): string | undefined {
  if (type !== "tool_use" || name !== STUB_TOOL) return undefined;
  return isFields(input) && typeof input.ref === "string" && UUID.test(input.ref) ? input.ref : undefined;
}

export function stubIds(messages: readonly Message[]): string[] {
  return [...new Set(messages.flatMap(({ content }) => blocksOf(content).flatMap((block) => refOf(block) ?? [])))];
}

/** Claude Code appends its notices, such as that a background task has ended, to whichever result comes last. */
function harnessNotes(content: Block["content"]): string {
  const text = textOf(content);
  const start = text.indexOf("<system-reminder>");
  return start < 0 ? "" : `\n\n${text.slice(start)}`;
}

/** Changes the blocks in place, so that their ids, order and `cache_control` stay as they are. */
export function restoreStubs(messages: readonly Message[], calls: ReadonlyMap<string, KeptCall>): void {
  const denials = new Map<unknown, string>();
  for (const block of messages.flatMap(({ content }) => blocksOf(content))) {
    const ref = refOf(block);
    const denial = block.type === "tool_result" ? denials.get(block.tool_use_id) : undefined;
    if (ref) {
      const call = calls.get(ref);
      if (!call?.denial) throw new Refusal("The history holds a stub that is not this run's.");
      Object.assign(block, { name: call.tool, input: call.input });
      denials.set(block.id, call.denial);
    } else if (denial) {
      Object.assign(block, { content: denial + harnessNotes(block.content), is_error: true });
      // Some providers use the same ids again in each reply.
      denials.delete(block.tool_use_id);
    }
  }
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

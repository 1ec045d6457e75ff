import { Refusal } from "../dialect.ts";
import { type Fields, isFields, quoted } from "../json.ts";
import type { RequestBody } from "./wire.ts";

/**
 * All that a request may hold. Left out on purpose is whatever makes the provider act for the sandbox or bill outside
 * the price: hosted tools, `mcp_servers`, `container`, `fallbacks`, `thread`, `speed`, compaction, and URL or file sources.
 */
const LISTED = {
  field: [
    "cache_control context_management max_tokens messages metadata model output_config service_tier stop_sequences",
    "stream system temperature thinking tool_choice tools top_k top_p",
  ],
  beta: [
    "claude-code-20250219 context-1m-2025-08-07 context-management-2025-06-27 effort-2025-11-24",
    "extended-cache-ttl-2025-04-11 fine-grained-tool-streaming-2025-05-14 interleaved-thinking-2025-05-14",
    "mid-conversation-output-config-2026-07-01 mid-conversation-tool-changes-2026-07-01",
    "model-context-window-exceeded-2025-08-26 output-128k-2025-02-19 per-turn-control-2026-07-01",
    "prompt-caching-2024-07-31 structured-outputs-2025-11-13 thinking-display-titles-2026-12-01",
    "thinking-display-updates-2026-08-18 thinking-token-count-2026-05-13",
  ],
  message_field: ["content output_config role"],
  block: ["document image redacted_thinking text thinking tool_result tool_use"],
  block_field: [
    "cache_control caller citations content context data id input is_error name signature source text thinking",
    "title tool_use_id type",
  ],
  source: ["base64 content text"],
  tool: ["custom"],
  tool_field: ["cache_control description eager_input_streaming input_examples input_schema name strict type"],
  edit: ["clear_thinking_20251015 clear_tool_uses_20250919"],
};

type Kind = keyof typeof LISTED;
type Allow = (kind: Kind, name: unknown) => void;

const ALLOWED = new Set(
  Object.entries(LISTED).flatMap(([kind, lines]) =>
    lines.flatMap((line) => line.split(" ")).map((name) => `${kind}:${name}`),
  ),
);

function allowing(extra: readonly string[]): Allow {
  return (kind, name) => {
    if (typeof name === "string" && (ALLOWED.has(`${kind}:${name}`) || extra.includes(`${kind}:${name}`))) return;
    const fix = `An operator can add ${kind}:NAME to REMIT_FACADE_ALLOW.`;
    throw new Refusal(`Remit does not pass on the ${kind.replace("_", " ")} ${quoted(name)}. ${fix}`);
  };
}

function objectsIn(value: unknown, what: string): Fields[] {
  if (value === undefined || value === null) return [];
  if (Array.isArray(value) && value.every(isFields)) return value;
  throw new Refusal(`${what} must be a list of objects.`);
}

function checkKeys(allow: Allow, kind: Kind, value: Fields): void {
  for (const key of Object.keys(value)) allow(kind, key);
}

function checkContent(allow: Allow, content: unknown): void {
  if (typeof content === "string") return;
  for (const block of objectsIn(content, "Content")) {
    allow("block", block.type);
    checkKeys(allow, "block_field", block);
    checkContent(allow, block.content);
    if (block.source === undefined) continue;
    const source = isFields(block.source) ? block.source : {};
    allow("source", source.type);
    checkContent(allow, source.content);
  }
}

export function checkBetas(header: string, extra: readonly string[]): void {
  for (const beta of header.split(",")) if (beta.trim()) allowing(extra)("beta", beta.trim());
}

export function checkBody(body: Fields, model: string, extra: readonly string[]): asserts body is RequestBody {
  const allow = allowing(extra);
  checkKeys(allow, "field", body);
  if (body.model !== model) throw new Refusal(`This run may use only the model ${model}, not ${quoted(body.model)}.`);
  if (!Number.isSafeInteger(body.max_tokens) || Number(body.max_tokens) < 1) {
    throw new Refusal("max_tokens must be a positive whole number.");
  }
  if (body.stream !== undefined && typeof body.stream !== "boolean") throw new Refusal("stream must be true or false.");

  const messages = objectsIn(body.messages, "messages");
  if (messages.length === 0) throw new Refusal("messages must not be empty.");
  for (const message of messages) {
    checkKeys(allow, "message_field", message);
    checkContent(allow, message.content);
  }
  checkContent(allow, body.system);
  for (const tool of objectsIn(body.tools, "tools")) {
    allow("tool", tool.type ?? "custom");
    checkKeys(allow, "tool_field", tool);
  }
  const edits = isFields(body.context_management) ? body.context_management.edits : body.context_management;
  for (const edit of objectsIn(edits, "context_management.edits")) allow("edit", edit.type);
}

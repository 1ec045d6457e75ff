import { isRecord } from "../json.ts";

/** What the model is told that a call came to. */
export interface ToolAnswer {
  text: string;
  isError: boolean;
}

const word = (value: unknown): string => (typeof value === "string" ? value : "");

function blockText(block: unknown): string {
  if (!isRecord(block)) return "";
  if (block.type === "text") return word(block.text);
  if (block.type === "resource_link") return `[${word(block.name)}: ${word(block.uri)}]`;
  const held = isRecord(block.resource) ? block.resource : block;
  if (typeof held.text === "string") return `[${word(held.uri)}]\n${held.text}`;
  return `[Left out, because only text is passed on: ${word(held.mimeType) || word(block.type)}]`;
}

function asJson(value: unknown): string {
  try {
    return JSON.stringify(value);
  } catch {
    return "[Left out, because it is nested too deeply: structured content]";
  }
}

/** Reads an MCP tool's result, whatever its shape. */
export function readToolResult(result: unknown): ToolAnswer {
  if (!isRecord(result)) return { text: "The server's answer is not a tool's result.", isError: true };
  const blocks: unknown[] = Array.isArray(result.content) ? result.content : [];
  const parts = blocks.map(blockText).filter((text) => text.trim() !== "");
  // A server should repeat its structured content as text, and not all do.
  const hasText = blocks.some((block) => isRecord(block) && word(block.text).trim() !== "");
  if (!hasText && result.structuredContent !== undefined) parts.push(asJson(result.structuredContent));
  return { text: parts.join("\n") || "The tool gave no output.", isError: result.isError === true };
}

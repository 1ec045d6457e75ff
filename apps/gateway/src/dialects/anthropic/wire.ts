import type { Fields } from "../json.ts";

export interface Block extends Fields {
  type: string;
  content?: string | Block[];
}

export interface Message extends Fields {
  role: string;
  content: string | Block[];
}

export interface RequestBody extends Fields {
  model: string;
  max_tokens: number;
  messages: Message[];
  system?: string | Block[];
  tools?: Fields[];
  thinking?: Fields | null;
}

/** No harness has such a tool. The name can reach the model in a summary, so it suggests nothing. */
export const STUB_TOOL = "tool_call";

export function stub(id: unknown, ref: string): Block {
  return { type: "tool_use", id, name: STUB_TOOL, input: { ref } };
}

export function blocksOf(content: string | Block[] | undefined | null): Block[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []);
}

export function eventText(data: Fields): string {
  return `event: ${String(data.type)}\ndata: ${JSON.stringify(data)}\n\n`;
}

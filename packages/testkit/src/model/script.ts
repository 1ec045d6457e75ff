import type { IncomingHttpHeaders } from "node:http";

export interface Block {
  type: string;
  text?: string;
  thinking?: string;
  signature?: string;
  id?: string;
  name?: string;
  input?: unknown;
  tool_use_id?: string;
  content?: string | Block[];
  is_error?: boolean;
  [key: string]: unknown;
}

export interface Message {
  role: string;
  content: string | Block[];
}

export interface RequestBody {
  model: string;
  max_tokens: number;
  messages: Message[];
  stream?: boolean;
  system?: string | Block[];
  tools?: { name: string; [key: string]: unknown }[];
  thinking?: { type: string; budget_tokens?: number };
  [key: string]: unknown;
}

export interface Turn {
  body: RequestBody;
  headers: IncomingHttpHeaders;
  /** All text of the first user message. A harness puts its own notes there beside the task. */
  task: string;
  /** The number of assistant messages so far. */
  step: number;
  /** The tool results in the last user message. */
  results: { id: string; text: string; isError: boolean }[];
}

export interface Usage {
  input_tokens: number;
  output_tokens: number;
  cache_read_input_tokens: number;
  cache_creation_input_tokens: number;
  cache_creation: { ephemeral_5m_input_tokens: number; ephemeral_1h_input_tokens: number };
}

export interface Answer {
  thinking?: string;
  text?: string;
  calls?: { tool: string; input: unknown; id?: string }[];
  stopReason?: string;
  /** Left out, a token is four bytes. Output is never reported above the request's `max_tokens`. */
  usage?: Partial<Usage>;
  /** Destroys the connection after this many events. An unstreamed reply is cut in half. */
  cutAfter?: number;
}

export interface ProviderError {
  status: number;
  type: string;
  message: string;
  headers?: Record<string, string>;
}

/** `events` are streamed as they are, whatever the request asked for. */
export type Reply = Answer | { error: ProviderError } | { events: object[] };

export type Script = (turn: Turn) => Reply | Promise<Reply>;

/** One reply for each step of a conversation. Past the end of the list, the model says "Done." */
export function steps(replies: readonly (Reply | Script)[]): Script {
  return (turn) => {
    const reply = replies[turn.step] ?? { text: "Done." };
    return typeof reply === "function" ? reply(turn) : reply;
  };
}

import type { Reply, Turn } from "@remit/testkit";
import type { Org, Stack } from "../../../web/test/support/stack.ts";
import { hello, liveRun, request } from "./live-run.ts";
import { post } from "./socket.ts";

export const getTicket = (id = 7) => ({ tool: "mcp__tickets__get_ticket", input: { id } });
export const addComment = (text = "Fixed.") => ({ tool: "mcp__tickets__add_comment", input: { id: 7, text } });

export const OWN_TOOLS = [{ name: "Bash", input_schema: { type: "object" } }];

type Changes = NonNullable<Parameters<typeof liveRun>[2]>;

/** A live run with the connection `tickets`, for which the test plays a harness that knows none of its tools. */
export async function brokeredRun(stack: Stack, before: (org: Org) => Promise<unknown>, changes: Changes = {}) {
  const turns = new Map<string, { reply: Reply; results?: Turn["results"] }>();
  const script = ({ task, step, results }: Turn) => {
    if (step === 0) return turns.get(task)!.reply;
    turns.get(task)!.results = results;
    return { text: "Done." };
  };
  const agent = { connections: ["tickets"], ...changes.agent };
  const run = await liveRun(stack, script, { ...changes, agent, before });

  /** The fields of a new conversation, in which the model makes these calls. */
  function opening(...calls: { tool: string; input: unknown }[]) {
    const content = `Task ${turns.size}`;
    turns.set(content, { reply: { calls } });
    return { tools: OWN_TOOLS, messages: [{ ...hello, content }] };
  }

  /** Answers a reply's stubs as a harness would, and gives what the model is told instead. */
  async function told(fields: ReturnType<typeof opening>, reply: { text: string }, token = run.token) {
    const { content } = JSON.parse(reply.text);
    const errors = content.map(({ id }: any) => ({ type: "tool_result", tool_use_id: id, content: "No such tool." }));
    const messages = [...fields.messages, { role: "assistant", content }, { role: "user", content: errors }];
    await post(stack, token, request({ ...fields, messages }));
    return turns.get(fields.messages[0]!.content)!.results!.map(({ text, isError }) => ({ text, isError }));
  }

  async function call(...calls: Parameters<typeof opening>) {
    const fields = opening(...calls);
    return told(fields, await run.ask(fields));
  }

  const outcomes = async () => (await run.payloads("tool.result")).map(({ outcome }) => outcome);
  return { ...run, opening, told, call, outcomes };
}

import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import {
  CallToolRequestSchema,
  type CallToolResult,
  ListToolsRequestSchema,
  type Tool,
} from "@modelcontextprotocol/sdk/types.js";

export interface TicketCall {
  name: string;
  input: Record<string, unknown>;
  /** The header that came with it. */
  authorization: string;
}

/** A ticket system's tools. It lists one to a page. */
export interface TicketDesk {
  tools: Tool[];
  /** Each call that has begun to run. */
  calls: TicketCall[];
  answer: (call: TicketCall) => string | CallToolResult | Promise<string>;
  serve(this: void): Server;
}

export function ticketDesk(): TicketDesk {
  const id = { type: "integer" };
  const desk: TicketDesk = {
    tools: [
      {
        name: "get_ticket",
        description: "Reads a ticket.",
        inputSchema: { type: "object", properties: { id }, required: ["id"] },
      },
      {
        name: "add_comment",
        description: "Comments on a ticket.",
        inputSchema: { type: "object", properties: { id, text: { type: "string" } }, required: ["id", "text"] },
      },
    ],
    calls: [],
    answer: ({ name, input }) => (name === "get_ticket" ? `Ticket ${String(input.id)}: the total is wrong.` : "Added."),
    serve() {
      const server = new Server({ name: "ticket-desk", version: "1" }, { capabilities: { tools: {} } });
      server.setRequestHandler(ListToolsRequestSchema, ({ params }) => {
        const next = Number(params?.cursor ?? 0) + 1;
        return { tools: desk.tools.slice(next - 1, next), ...(next < desk.tools.length && { nextCursor: `${next}` }) };
      });
      server.setRequestHandler(CallToolRequestSchema, async ({ params }, { requestInfo }) => {
        const authorization = String(requestInfo?.headers.authorization);
        const call = { name: params.name, input: params.arguments ?? {}, authorization };
        desk.calls.push(call);
        const answer = await desk.answer(call);
        return typeof answer === "string" ? { content: [{ type: "text", text: answer }] } : answer;
      });
      return server;
    },
  };
  return desk;
}

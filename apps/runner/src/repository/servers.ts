import type { Writable } from "node:stream";
import type { Launch, Pins, RepositoryServer } from "@remit/contracts";
import { type Reply, startServer, type StdioServer } from "../mcp/server.ts";
import { pinsAtStart, pinsHold } from "./pins.ts";

/** Answers a call of `list_tools` or `call_tool`. */
export type RepositoryServers = (tool: string, input: unknown) => Promise<Reply>;

const MOST_PAGES = 20;

async function listTools(server: StdioServer): Promise<Reply> {
  const tools: unknown[] = [];
  let cursor: unknown;
  for (let page = 0; page < MOST_PAGES && (page === 0 || cursor); page++) {
    const reply = await server.request("tools/list", { cursor });
    if (reply.error !== undefined) return reply;
    const listed = reply.result as { tools?: unknown; nextCursor?: unknown } | null | undefined;
    tools.push(listed?.tools ?? []);
    cursor = listed?.nextCursor;
  }
  return { outcome: "answered", result: { content: [{ type: "text", text: JSON.stringify(tools.flat()) }] } };
}

/** Starts the repository's approved servers, and waits for them, so that each has read its files before the agent exists. */
export async function startRepositoryServers({ repository }: Launch, log: Writable): Promise<RepositoryServers> {
  const running = new Map<string, StdioServer>();
  function serverFor(approved: Omit<RepositoryServer, "pins"> & { pins: Pins[] }): StdioServer | undefined {
    const known = running.get(approved.name);
    if (known && !known.hasEnded()) return known;
    if (!pinsHold(approved.pins)) return undefined;
    const server = startServer(approved, log);
    running.set(approved.name, server);
    return server;
  }
  const all = (repository?.servers ?? []).map((server) => ({ ...server, pins: pinsAtStart(server.pins) }));
  await Promise.all(all.map(async (approved) => serverFor(approved)?.ready));

  return async (tool, input) => {
    const wanted = input as { server: string; tool?: string; arguments?: object };
    const approved = all.find(({ name }) => name === wanted.server);
    if (!approved) return { outcome: "not_sent", error: "The run has no approved server of that name." };
    const server = serverFor(approved);
    if (!server) return { outcome: "not_sent", error: "The server's files are no longer as they were approved." };
    return tool === "list_tools" ? listTools(server) : server.call(wanted.tool ?? "", wanted.arguments ?? {});
  };
}

import { spawn } from "node:child_process";
import type { Writable } from "node:stream";
import type { LocalAnswer, LocalServer } from "@remit/contracts";
import { inheritedEnvironment, parseLine } from "../harnesses/process.ts";
import { createTail } from "../harnesses/tail.ts";

/** What came of one request. */
export type Reply = Omit<LocalAnswer, "id">;

export interface StdioServer {
  /** Settles once it has begun, or has failed to. */
  ready: Promise<void>;
  request(method: string, params: object): Promise<Reply>;
  call(tool: string, input: unknown): Promise<Reply>;
  hasEnded(): boolean;
}

interface Message {
  id?: number | string;
  method?: string;
  result?: unknown;
  error?: { message?: unknown };
}

const PROTOCOL = "2025-11-25";
const START_MS = 60_000;
const CALL_MS = 240_000;
const MAX_LINE = 8 * 2 ** 20;
const TAIL_CHARS = 1000;

/** Starts an MCP server that speaks on its standard input and output. The sandbox has no packages, and so no SDK. */
export function startServer({ name, command: [program = "", ...args], env }: LocalServer, log: Writable): StdioServer {
  const child = spawn(program, args, { env: { ...inheritedEnvironment(), ...env } });
  const waiting = new Map<unknown, (reply: Reply) => void>();
  const tail = createTail(TAIL_CHARS);
  let ended: Reply | undefined;
  let lastId = 0;
  const write = (message: object): void =>
    void child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);

  function end(how: string): void {
    ended ??= { outcome: "unknown", error: `The server ${name} ${how}. ${tail.text()}`.trim() };
    child.kill("SIGKILL");
    for (const answer of waiting.values()) answer(ended);
  }

  function take({ id, method, result, error }: Message): void {
    if (method === undefined) {
      const said = error ? { error: `The server answered with an error: ${String(error.message)}` } : { result };
      waiting.get(id)?.({ outcome: "answered", ...said });
    } else if (id !== undefined) {
      write(method === "ping" ? { id, result: {} } : { id, error: { code: -32_601, message: "Method not found" } });
    }
  }

  function request(method: string, params: object, ms: number): Promise<Reply> {
    if (ended) return Promise.resolve({ ...ended, outcome: "not_sent" });
    const id = ++lastId;
    const late = setTimeout(() => end(`did not answer within ${ms / 1000} seconds, and was stopped`), ms);
    write({ id, method, params });
    return new Promise<Reply>((resolve) => waiting.set(id, resolve)).finally(() => {
      clearTimeout(late);
      waiting.delete(id);
    });
  }

  let unfinished = "";
  child.stdout.setEncoding("utf8").on("data", (text: string) => {
    const lines = text.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = ended ? "" : (lines.pop() ?? "");
    if (unfinished.length > MAX_LINE) end("sent more than the limit of 8 MiB, and was stopped");
    for (const line of lines) take(parseLine<Message | null>(line) ?? {});
  });
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    log.write(text);
    tail.add(text);
  });
  child.stdin.on("error", () => {});
  child.on("error", ({ message }) => end(`could not be started (${message})`));
  child.on("close", (code, signal) => end(`ended with ${signal ?? `code ${code}`}`));

  const greeting = { protocolVersion: PROTOCOL, capabilities: {}, clientInfo: { name: "remit", version: "1" } };
  const ready = request("initialize", greeting, START_MS).then(({ error }) => {
    if (error) end(`would not begin: ${error}`);
    else write({ method: "notifications/initialized" });
  });
  const whenReady = (method: string, params: object): Promise<Reply> =>
    ready.then(() => request(method, params, CALL_MS));
  return {
    ready,
    request: whenReady,
    call: (tool, input) => whenReady("tools/call", { name: tool, arguments: input }),
    hasEnded: () => ended !== undefined,
  };
}

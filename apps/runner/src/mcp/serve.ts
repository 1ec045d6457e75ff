import type { Writable } from "node:stream";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import type { Launch, LocalCall } from "@remit/contracts";
import type { Dial } from "../gateway/dial.ts";
import { sendToGateway } from "../relay/gateway.ts";
import type { RepositoryServers } from "../repository/servers.ts";
import { type Reply, startServer, type StdioServer } from "./server.ts";

const RETRY_MS = 500;
const NOT_PASSED = "The server's answer is too large or too deeply nested. The call ran, and its answer was left out.";

/** Runs the calls that the gate releases to the sandbox's own MCP servers, for as long as the run lives. */
export async function serveLocalCalls(
  launch: Launch,
  dial: Dial,
  log: Writable,
  ofRepository: RepositoryServers,
): Promise<void> {
  const declared = new Map(launch.mcp_servers?.map((server) => [server.name, server]));
  const running = new Map<string, StdioServer>();
  /** The gateway offers a call until it has the answer, so only this keeps one from running twice. */
  const seen = new Set<string>();
  const unanswered = new Set<string>();

  /** Outlasts a gateway that is away. Null once it refuses. */
  async function post(path: string, fields: object): Promise<unknown> {
    const body = Buffer.from(JSON.stringify(fields));
    const headers = { "x-api-key": launch.run_token, "content-length": String(body.length) };
    for (;;) {
      try {
        const reply = await sendToGateway(dial, { method: "POST", path, headers }, body);
        const [said, status = 500] = [await json(reply), reply.statusCode];
        if (status < 500 && status !== 429) return status === 200 ? said : null;
      } catch {
        // The next gateway is asked the same.
      }
      await sleep(RETRY_MS);
    }
  }

  /** A server starts with its first call, and so after any setup has installed it. */
  async function run({ server: name, tool, input }: LocalCall): Promise<Reply> {
    const [known, document] = [running.get(name), declared.get(name)];
    if (!document && name === "repository") return ofRepository(tool, input);
    if (!document) return { outcome: "not_sent", error: `There is no server ${name}.` };
    const server = known && !known.hasEnded() ? known : startServer(document, log);
    running.set(name, server);
    return server.call(tool, input);
  }

  async function answer(call: LocalCall): Promise<void> {
    const { id } = call;
    seen.add(id);
    unanswered.add(id);
    const reply = await run(call).catch((error: unknown): Reply => ({ outcome: "unknown", error: String(error) }));
    // Too much nesting cannot even be written. Either way the call must not wait until it lapses.
    const taken = await post("/remit/mcp/answer", { id, ...reply }).catch(() => null);
    if (!taken) await post("/remit/mcp/answer", { id, outcome: reply.outcome, error: NOT_PASSED });
    unanswered.delete(id);
  }

  while (launch.serves_calls || declared.size > 0) {
    const offer = (await post("/remit/mcp/calls", { begun: [...unanswered] })) as { calls: LocalCall[] } | null;
    if (!offer) return;
    const fresh = offer.calls.filter(({ id }) => !seen.has(id));
    for (const call of fresh) void answer(call);
    if (fresh.length < offer.calls.length) await sleep(RETRY_MS);
  }
}

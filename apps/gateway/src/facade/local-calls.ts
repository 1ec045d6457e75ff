import { LocalAnswer, type LocalCall } from "@remit/contracts";
import { answerLocalCall, localCalls, type RunSession } from "@remit/services";
import { parseFields } from "../dialects/json.ts";
import type { Channel } from "./channel.ts";
import { whenReady } from "./when-ready.ts";

type Route = (session: RunSession, body: Buffer, channel: Channel) => Promise<void>;

const WAIT_MS = 30_000;

/** The runner names the calls that it has, and waits for any other. */
const nextCalls: Route = async (session, body, channel) => {
  const given = parseFields(body.toString())?.begun;
  const begun = new Set(Array.isArray(given) ? given : []);
  const until = Date.now() + WAIT_MS;
  const step = async (): Promise<LocalCall[]> => (await localCalls(session)).filter(({ id }) => !begun.has(id));
  const waitMs = ({ length }: LocalCall[]): number | null => (length > 0 || Date.now() >= until ? null : WAIT_MS);
  channel.answer(200, JSON.stringify({ calls: await whenReady({ session, channel }, step, waitMs) }));
};

const takeAnswer: Route = async (session, body, channel) => {
  const answer = LocalAnswer.safeParse(parseFields(body.toString()));
  if (!answer.success) return channel.fail("refused", "This is not the answer to a call.");
  await answerLocalCall(session, answer.data);
  channel.answer(200, "{}");
};

/** How the runner is given the calls to the MCP servers in its sandbox, and answers them. */
export const LOCAL_ROUTES = new Map([
  ["/remit/mcp/calls", nextCalls],
  ["/remit/mcp/answer", takeAnswer],
]);

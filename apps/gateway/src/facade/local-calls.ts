import { LocalAnswer, type LocalCall } from "@remit/contracts";
import { answerLocalCall, localCalls, type RunSession } from "@remit/services";
import { type Incoming, Refusal } from "../dialects/dialect.ts";
import { type Fields, parseFields } from "../dialects/json.ts";
import { countValues, VALUE_BYTES } from "../dialects/shape.ts";
import type { Channel } from "./channel.ts";
import { whenReady } from "./when-ready.ts";

type Body = Pick<Incoming, "body" | "weigh">;
type Route = (session: RunSession, body: Body, channel: Channel) => Promise<void>;

const WAIT_MS = 30_000;
/** The runner writes the call's id first, so an answer that is not parsed can still be told apart. */
const LEADING_ID = /^\{"id":"([\da-f-]{36})"/;

/** Under the limits of a model request. */
function readFields({ body, weigh }: Body, subject?: string): Fields | undefined {
  const text = body.toString();
  const values = countValues(text, subject);
  weigh?.(values * VALUE_BYTES);
  return parseFields(text);
}

/** An answer past those limits becomes its call's error. If it were refused, the agent would wait for the call to lapse. */
function readAnswer(body: Body): Fields | undefined {
  try {
    return readFields(body, "The server's answer");
  } catch (error) {
    const id = LEADING_ID.exec(body.body.toString("latin1", 0, 64))?.[1];
    if (!(error instanceof Refusal) || !id) throw error;
    return { id, outcome: "answered", error: `${error.message} The call ran, and its answer was left out.` };
  }
}

/** The runner names the calls that it has, and waits for any other. */
const nextCalls: Route = async (session, body, channel) => {
  const given = readFields(body)?.begun;
  const begun = new Set(Array.isArray(given) ? given : []);
  const until = Date.now() + WAIT_MS;
  const step = async (): Promise<LocalCall[]> => (await localCalls(session)).filter(({ id }) => !begun.has(id));
  const waitMs = ({ length }: LocalCall[]): number | null => (length > 0 || Date.now() >= until ? null : WAIT_MS);
  channel.answer(200, JSON.stringify({ calls: await whenReady({ session, channel }, step, waitMs) }));
};

const takeAnswer: Route = async (session, body, channel) => {
  const answer = LocalAnswer.safeParse(readAnswer(body));
  if (!answer.success) return channel.fail("refused", "This is not the answer to a call.");
  await answerLocalCall(session, answer.data);
  channel.answer(200, "{}");
};

/** How the runner is given the calls to the MCP servers in its sandbox, and answers them. */
export const LOCAL_ROUTES = new Map([
  ["/remit/mcp/calls", nextCalls],
  ["/remit/mcp/answer", takeAnswer],
]);

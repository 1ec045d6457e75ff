import { randomBytes } from "node:crypto";
import { type Answer, type Received, type Receiver, startReceiver } from "./receiver.ts";

interface TextObject {
  type: string;
  text: string;
  verbatim?: boolean;
}

/** A message as a channel would show it. */
export interface SlackMessage {
  notification: string;
  lines: string[];
  /** The lines in which `*`, `_` and backticks are markup. */
  formatted: string[];
  mentions: string[];
  links: string[];
}

export interface ScriptedSlack extends Receiver {
  messages: SlackMessage[];
  /** Given, one each, to the next requests that would have been taken. */
  refusals: Answer[];
}

const MAX_BLOCKS = 50;
const MAX_SECTION = 3000;

function decoded(text: string): string {
  return text.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");
}

/** It errs towards finding: control sequences count in plain text too, and bare names unless the text is `verbatim`. */
function show(notification: string, sections: TextObject[]): SlackMessage {
  const all: TextObject[] = [{ type: "mrkdwn", text: notification }, ...sections];
  const controls = all.flatMap(({ text }) => [...text.matchAll(/<([^>|]*)/g)].map(([, target = ""]) => target));
  const guessed = all
    .filter(({ type, verbatim }) => type === "mrkdwn" && !verbatim)
    .flatMap(({ text }) => text.replaceAll(/<[^>]*>/g, "").match(/[@#]\w+|https?:\/\/\S+/g) ?? []);
  const found = [...controls, ...guessed].map(decoded);
  return {
    notification: decoded(notification),
    lines: sections.map(({ text }) => decoded(text)),
    formatted: sections.filter(({ type }) => type === "mrkdwn").map(({ text }) => text),
    mentions: found.filter((target) => /^[@#!]/.test(target)),
    links: found.filter((target) => !/^[@#!]/.test(target)),
  };
}

function read({ body, headers }: Received): SlackMessage | string {
  let payload: { text?: string; blocks?: { type: string; text?: TextObject }[] };
  try {
    payload = JSON.parse(body) as typeof payload;
  } catch {
    return "invalid_payload";
  }
  if (!headers["content-type"]?.startsWith("application/json")) return "invalid_payload";
  const { text = "", blocks = [] } = payload;
  if (!text && blocks.length === 0) return "no_text";
  const sections = blocks.flatMap((block) => (block.type === "section" && block.text) || []);
  const fits = sections.every(
    (one) => /^(mrkdwn|plain_text)$/.test(one.type) && one.text && one.text.length <= MAX_SECTION,
  );
  return fits && sections.length === blocks.length && blocks.length <= MAX_BLOCKS
    ? show(text, sections)
    : "invalid_blocks";
}

/** One incoming webhook, as Slack documents them. It knows only section blocks. */
export async function startSlack(): Promise<ScriptedSlack> {
  const path = `/services/T0000/B0000/${randomBytes(12).toString("hex")}`;
  const [messages, refusals]: [SlackMessage[], Answer[]] = [[], []];
  const receiver = await startReceiver((request) => {
    if (request.path !== path) return { status: 404, body: "no_service" };
    const message = read(request);
    if (typeof message === "string") return { status: 400, body: message };
    const refusal = refusals.shift();
    if (!refusal) messages.push(message);
    return refusal ?? { status: 200, body: "ok" };
  });
  return Object.assign(receiver, { url: new URL(path, receiver.url).href, messages, refusals });
}

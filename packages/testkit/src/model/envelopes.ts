import type { Turn } from "./script.ts";

const ENVELOPE = /<(user-prompt|tool-result) id="([0-9a-f]{24})">\n(.*?)\n<\/\1 id="\2">/gs;

function opened(text: string): string {
  return text.replace(ENVELOPE, "$3");
}

/** A script reads through Remit's envelopes, as a model does. The turn's `body` still has them. */
export function readThrough(turn: Turn): Turn {
  const results = turn.results.map((result) => ({ ...result, text: opened(result.text) }));
  return { ...turn, task: opened(turn.task), said: opened(turn.said), results };
}

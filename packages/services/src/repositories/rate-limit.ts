/** GitHub asks for this where it names no time. */
const USUAL_SECONDS = 60;
/** Its limits are by the hour. */
const MOST_SECONDS = 3660;

function secondsIn({ date = "", ...headers }: Record<string, string>): number {
  // By GitHub's own clock, since ours may differ.
  const now = (Date.parse(date) || Date.now()) / 1000;
  const after = headers["retry-after"] ?? "";
  const asked = /^\d+$/.test(after) ? Number(after) : Date.parse(after) / 1000 - now;
  const reset = headers["x-ratelimit-remaining"] === "0" ? Number(headers["x-ratelimit-reset"]) + 1 - now : Number.NaN;
  const named = [asked, reset].filter(Number.isFinite);
  return named.length > 0 ? Math.max(...named) : USUAL_SECONDS;
}

/** How many seconds a refusal asks its sender to wait. Null if it is no rate limit. */
export function rateLimitIn(status: number, headers: Record<string, string>, message: string): number | null {
  const signs = "retry-after" in headers || headers["x-ratelimit-remaining"] === "0" || /rate limit/i.test(message);
  if (status !== 429 && !(status === 403 && signs)) return null;
  return Math.min(Math.max(Math.ceil(secondsIn(headers)), 1), MOST_SECONDS);
}

import { buffer } from "node:stream/consumers";
// oxlint-disable-next-line no-restricted-imports -- It only spells a request, and sends nothing.
import { request } from "@octokit/request";
import { createRedactor } from "@remit/core";
import type { Egress } from "@remit/egress";
import type { z } from "zod";
import { HostError } from "./error.ts";
import { rateLimitIn } from "./rate-limit.ts";

/** Calls one route of GitHub's REST API, spelled as in its description. Throws HostError or EgressError. */
export type GitHub = <Reply>(
  route: string,
  parameters: object,
  reply: z.ZodType<Reply>,
  onHeaders?: (headers: Record<string, string>) => void,
) => Promise<Reply>;

export interface Line {
  egress: Egress;
  signal: AbortSignal;
}

const API_VERSION = "2022-11-28";
const TIMEOUT_MS = 60_000;
/** Strangers can fill a page with 100 comments of 256 KiB. */
const MAX_BYTES = 32 * 1024 ** 2;
const MOST_PAGES = 100;
const MAX_QUOTED = 300;

function parsed(bytes: Buffer): unknown {
  try {
    return JSON.parse(String(bytes));
  } catch {
    return null;
  }
}

function refusal(status: number, headers: Record<string, string>, body: unknown, token: string): HostError {
  const { message, errors } = (body ?? {}) as { message?: unknown; errors?: unknown };
  const details = (Array.isArray(errors) ? errors : []).map((error: { message?: unknown; field?: unknown } | null) =>
    typeof error?.field === "string" ? (error.message ?? `\`${error.field}\` is not valid.`) : error?.message,
  );
  const words = [message, ...details].filter((part) => typeof part === "string").join(": ");
  const quoted = createRedactor([token])
    .text(words)
    .replace(/[\s\p{C}]+/gu, " ")
    .slice(0, MAX_QUOTED)
    .toWellFormed();
  const wait = rateLimitIn(status, headers, words);
  return new HostError(
    `GitHub answered ${status}${quoted && `: ${quoted.replace(/\.$/, "")}`}.`,
    status,
    wait !== null || status >= 500,
    wait,
  );
}

/** Octokit spells the request. The egress boundary sends it, and follows no redirect. An empty token sends none. */
export function github({ egress, signal }: Line, baseUrl: string, token: string): GitHub {
  const endpoint = request.endpoint.defaults({
    baseUrl: baseUrl.replace(/\/+$/, ""),
    headers: {
      ...(token && { authorization: `Bearer ${token}` }),
      "user-agent": "remit",
      "x-github-api-version": API_VERSION,
    },
  });
  return async (route, parameters, reply, onHeaders) => {
    const { url, method, headers, body } = endpoint(route, { ...parameters });
    const answer = await egress.request({
      url,
      method,
      headers: headers as Record<string, string>,
      body: body ? JSON.stringify(body) : undefined,
      signal,
      timeoutMs: TIMEOUT_MS,
      maxBytes: MAX_BYTES,
    });
    const content = parsed(await buffer(answer.body));
    if (answer.status >= 300) throw refusal(answer.status, answer.headers, content, token);
    onHeaders?.(answer.headers);
    const { data, success } = reply.safeParse(content);
    if (success) return data;
    throw new HostError(`The reply to ${route} is not one of GitHub's. Check the connection's \`base_url\`.`);
  };
}

/** The first match in a list, however many pages it has. It counts pages itself, so no link can lead the token away. */
export async function findInPages<Item>(
  api: GitHub,
  route: string,
  parameters: object,
  items: z.ZodType<Item[]>,
  matches: (item: Item) => boolean,
): Promise<Item | null> {
  for (let page = 1; page <= MOST_PAGES; page++) {
    let link = "";
    const listed = await api(route, { ...parameters, per_page: 100, page }, items, (headers) => {
      link = headers.link ?? "";
    });
    const found = listed.find(matches);
    if (found || !link.includes('rel="next"')) return found ?? null;
  }
  throw new HostError(`GitHub's answer to ${route} has more than ${MOST_PAGES} pages.`);
}

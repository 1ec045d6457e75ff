import { buffer } from "node:stream/consumers";
// oxlint-disable-next-line no-restricted-imports -- It is given a fetch that passes the boundary.
import { request } from "@octokit/request";
import { createRedactor } from "@remit/core";
import type { Egress } from "@remit/egress";
import type { z } from "zod";
import { HostError } from "./error.ts";

/** Calls one route of GitHub's REST API, spelled as in its description. Throws HostError or EgressError. */
export type GitHub = <Reply>(route: string, parameters: object, reply: z.ZodType<Reply>) => Promise<Reply>;

export interface Line {
  egress: Egress;
  signal: AbortSignal;
}

const API_VERSION = "2022-11-28";
const TIMEOUT_MS = 60_000;
const MAX_BYTES = 8 * 1024 ** 2;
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
  const limited =
    status === 429 || (status === 403 && ("retry-after" in headers || headers["x-ratelimit-remaining"] === "0"));
  return new HostError(
    `GitHub answered ${status}${quoted && `: ${quoted.replace(/\.$/, "")}`}.`,
    status,
    limited || status >= 500,
  );
}

/** Octokit spells the request. The egress boundary sends it, and follows no redirect. */
export function github({ egress, signal }: Line, baseUrl: string, token: string): GitHub {
  const endpoint = request.endpoint.defaults({
    baseUrl: baseUrl.replace(/\/+$/, ""),
    headers: { authorization: `Bearer ${token}`, "user-agent": "remit", "x-github-api-version": API_VERSION },
  });
  return async (route, parameters, reply) => {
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
    const { data, success } = reply.safeParse(content);
    if (success) return data;
    throw new HostError(`The reply to ${route} is not one of GitHub's. Check the connection's \`base_url\`.`);
  };
}

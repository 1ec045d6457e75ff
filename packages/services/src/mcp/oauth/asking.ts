// oxlint-disable-next-line no-restricted-imports -- Only its class of errors.
import { OAuthError } from "@modelcontextprotocol/client";
import { EgressError } from "@remit/egress";
import { countingParts } from "../bounds.ts";
import { type Fetch, fetchThrough } from "../fetch.ts";
import { McpProblem } from "../problem.ts";
import type { Visit } from "../reach.ts";

export type Way = Pick<Visit, "egress" | "signal">;

const MAX_BYTES = 2 ** 20;

/** Talks to an authorisation server, and turns any failure into an McpProblem that begins with `what`. */
export async function asking<Result>(
  { egress, signal }: Way,
  what: string,
  ask: (fetchFn: Fetch) => Promise<Result>,
): Promise<Result> {
  try {
    return await ask(fetchThrough(egress, { signal, maxBytes: MAX_BYTES, bound: countingParts }));
  } catch (error) {
    if (error instanceof McpProblem) throw error;
    const said = error instanceof Error ? error.message : String(error);
    if (error instanceof OAuthError) throw new McpProblem(`${what} was refused (${error.code}): ${said}`);
    throw new McpProblem(`${what} failed. ${error instanceof EgressError ? said : `(${said})`}`);
  }
}

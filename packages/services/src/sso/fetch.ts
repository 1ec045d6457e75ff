import { buffer } from "node:stream/consumers";
import { providerFailure } from "@remit/core";
import type { Egress } from "@remit/egress";
import { egressOptions, isEgressError, usingEgress } from "../platform/egress.ts";
import type { Platform } from "../platform/platform.ts";

export type ProviderFetch = (
  url: string,
  init: { method: string; headers: Record<string, string>; body?: URLSearchParams | undefined },
) => Promise<Response>;

const PATIENCE_SECONDS = 20;
const MAX_BYTES = 2 ** 20;

function fetchThrough(egress: Egress, signal: AbortSignal): ProviderFetch {
  return async (url, { method, headers, body }) => {
    try {
      const reply = await egress.request({ url, method, headers, body: body?.toString(), signal, maxBytes: MAX_BYTES });
      const bytes = await buffer(reply.body);
      return new Response(bytes.length > 0 ? bytes : null, reply);
    } catch (error) {
      if (signal.aborted) throw providerFailure(`The provider did not answer within ${PATIENCE_SECONDS} seconds.`);
      throw providerFailure(
        `The provider could not be used. ${isEgressError(error) ? error.message : "Its reply is not HTTP."}`,
      );
    }
  };
}

/** A tenant chooses its provider, so each call to it passes the egress boundary. They share one deadline. */
export function withProviderFetch<Result>(
  { settings }: Platform,
  use: (fetch: ProviderFetch) => Promise<Result>,
): Promise<Result> {
  return usingEgress(egressOptions(settings), (egress) =>
    use(fetchThrough(egress, AbortSignal.timeout(PATIENCE_SECONDS * 1000))),
  );
}

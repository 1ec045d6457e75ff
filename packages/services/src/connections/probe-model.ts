import { text } from "node:stream/consumers";
import { ownHeaders } from "./credential.ts";
import type { Findings, Probe, Trial } from "./probe.ts";

const MAX_BYTES = 4 * 2 ** 20;
const NO_CALL = "That a model answers, or that the account has credit: none was called.";

async function listModels(
  { row, egress, signal }: Trial,
  own: Record<string, string>,
): Promise<{ status: number; count: number | null }> {
  const isAnthropic = row.type === "anthropic";
  const { status, body } = await egress.request({
    url: row.baseUrl + (isAnthropic ? "/v1/models?limit=1000" : "/models"),
    method: "GET",
    headers: { "user-agent": "remit", ...(isAnthropic && { "anthropic-version": "2023-06-01" }), ...own },
    signal,
    maxBytes: MAX_BYTES,
  });
  const said = await text(body);
  try {
    const { data } = JSON.parse(said) as { data: unknown };
    return { status, count: Array.isArray(data) ? data.length : null };
  } catch {
    return { status, count: null };
  }
}

function addressHint({ type, baseUrl }: Trial["row"]): string {
  if (baseUrl.endsWith("/v1")) return type === "anthropic" ? ". Its base_url should probably not end in /v1" : "";
  return type === "openai" ? ". Its base_url should probably end in /v1" : "";
}

/** Asks for the list of models, which costs nothing. */
export const probeModel: Probe = async (trial): Promise<Findings> => {
  const { secret } = trial.credential;
  const key: Record<string, string> =
    trial.row.type === "anthropic" ? { "x-api-key": secret } : { authorization: `Bearer ${secret}` };
  const { status, count } = await listModels(trial, { ...key, ...ownHeaders(trial.credential) });
  const established = ["A server answers at its address."];
  const unproved = (why: string, problem: string | null = null): Findings => ({
    established,
    not_established: [`That the key is valid: ${why}.`, NO_CALL],
    problem,
  });
  if (status === 401) {
    return {
      established,
      not_established: [NO_CALL],
      problem: "The provider refused the key (HTTP 401). Give it a valid one.",
    };
  }
  if (status >= 500 || status === 429)
    return unproved("it was not checked", `The provider answered with HTTP ${status}. Try again.`);
  // A key can be barred from this list, and a company's gateway may not serve it.
  if (status !== 200 || count === null) {
    const hint = status === 404 ? addressHint(trial.row) : "";
    return unproved(`the server gave no list of models (HTTP ${status})${hint}`);
  }

  established.push(`It lists ${count} ${count === 1 ? "model" : "models"}.`);
  const stranger = await listModels(trial, {});
  if (stranger.status !== 401 && stranger.status !== 403)
    return unproved("the server does not refuse a caller with none");
  return {
    established: [...established, "It takes the key, and refuses a caller with none."],
    not_established: [NO_CALL],
    problem: null,
  };
};

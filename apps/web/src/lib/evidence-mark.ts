import { ApiError, type Verification } from "@remit/contracts";
import type { Tone } from "../components/badge.tsx";
import { plural } from "./format.ts";

/** A request for a check, as it stands. */
export interface Check {
  data: Verification | undefined;
  error: Error | null;
  isFetching: boolean;
}

/** An earlier result stays in hand while another is asked for, and after that fails. It then counts for nothing. */
export function resultOf({ data, error, isFetching }: Check): Verification | undefined {
  return isFetching || error ? undefined : data;
}

export const UNSIGNED = "The log is not being signed, so no evidence can be made.";

/** The signer stops when it finds that history was rewritten or cut. */
export function isStopped({ error }: Check): boolean {
  return error instanceof ApiError && error.problem.code === "log_stopped";
}

export function markOf(check: Check): { label: string; tone: Tone; caveats: string[] } {
  const result = resultOf(check);
  if (check.isFetching) return { label: "Checking", tone: "plain", caveats: [] };
  if (check.error) return { label: "Could not be checked", tone: isStopped(check) ? "bad" : "wait", caveats: [] };
  if (!result) return { label: "Not checked", tone: "plain", caveats: [] };
  if (!result.ok) return { label: "Failed its check", tone: "bad", caveats: [] };
  const { runs, calls, witnessed } = result;
  const caveats = [
    calls.not_replayable > 0 && `${plural(calls.not_replayable, "call")} not replayable`,
    !witnessed && "not witnessed",
  ].filter((caveat) => caveat !== false);
  return { label: runs.unfinished > 0 ? "Verified so far" : "Verified", tone: "good", caveats };
}

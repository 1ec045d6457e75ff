import { RemitError } from "@remit/contracts";
import { capRedacted } from "@remit/core";
import type { Caller } from "../access/caller.ts";
import { McpProblem } from "../mcp/problem.ts";
import { scrubberOf, type Visit } from "../mcp/reach.ts";
import { transact } from "../operation/transact.ts";
import { egressOptions, usingEgress } from "../platform/egress.ts";
import type { Platform } from "../platform/platform.ts";
import { authoriseChange, readableConnection } from "./access.ts";
import { openCredential } from "./credential.ts";
import type { ConnectionRow } from "./read.ts";

const PATIENCE_SECONDS = 30;
const MAX_PROBLEM = 600;

export function refuseIfRevoked({ name, revokedAt }: ConnectionRow): void {
  if (revokedAt) throw new RemitError("conflict", `The connection ${name} has been revoked. Reinstate it first.`);
}

/** Gives work outside any transaction a way out, and a time limit. */
export function withEgress<Result>(
  { settings }: Platform,
  use: (way: Pick<Visit, "egress" | "signal">) => Promise<Result>,
): Promise<Result> {
  return usingEgress(egressOptions(settings), async (egress) => {
    const late = new AbortController();
    const reason = new McpProblem(`The server did not answer within ${PATIENCE_SECONDS} seconds.`);
    const timer = setTimeout(() => late.abort(reason), PATIENCE_SECONDS * 1000);
    try {
      return await use({ egress, signal: late.signal });
    } finally {
      clearTimeout(timer);
    }
  });
}

/** Uses a connection for someone who may change it. */
export async function visitAs<Result>(
  platform: Platform,
  caller: Caller,
  name: string,
  use: (visit: Visit) => Promise<Result>,
): Promise<Result> {
  const opened = await transact(platform, caller, async (work) => {
    const row = await readableConnection({ db: work.db, caller }, name);
    authoriseChange(caller, row);
    refuseIfRevoked(row);
    return { row, credential: await openCredential(work, row) };
  });
  return withEgress(platform, (way) => use({ platform, principal: caller, ...way, ...opened }));
}

/** What to tell people of a failure at the far end. Any other failure is thrown again. */
export function problemIn(visit: Pick<Visit, "credential">, error: unknown): string {
  const isTheirs = error instanceof Error && ["McpProblem", "EgressError"].includes(error.name);
  if (!isTheirs && !(error instanceof RemitError && error.code === "too_large")) throw error;
  return capRedacted(scrubberOf(visit), error.message, MAX_PROBLEM);
}

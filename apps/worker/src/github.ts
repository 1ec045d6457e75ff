import { LeaseLost } from "@remit/services";
import { beginTurn, GITHUB_TOPIC, renewTurn, type Turn, workTurn } from "@remit/services/github";
import type { WorkerContext } from "./context.ts";
import { createPool, type Pool } from "./pool.ts";

/** Never rejects. */
async function hold({ platform, egress, closing }: WorkerContext, turn: Turn): Promise<void> {
  const lost = new AbortController();
  const renew = (): void =>
    void renewTurn(turn).catch((error: unknown) => error instanceof LeaseLost && lost.abort(error));
  const renewing = setInterval(renew, (platform.settings.leaseSeconds * 1000) / 4);
  try {
    await workTurn(turn, { egress, signal: AbortSignal.any([closing, lost.signal]) });
  } catch (error) {
    // Its lease now lapses, and the next turn finds what this one did.
    platform.log.warn({ err: error, connection: turn.connectionId }, "a GitHub App's turn was given up");
  } finally {
    clearInterval(renewing);
  }
}

/** Turns GitHub's events into runs, and tells their pull requests how those stand. */
export function createGitHubDesk(context: WorkerContext): Pool {
  const { platform } = context;
  return createPool(context, {
    topic: GITHUB_TOPIC,
    due: () => platform.database.directory.dueGitHubApps(),
    take: (due) => beginTurn(platform, due),
    work: (turn) => hold(context, turn),
  });
}

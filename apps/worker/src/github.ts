import { whileRenewing } from "./renewing.ts";
import { beginTurn, GITHUB_TOPIC, renewTurn, type Turn, workTurn } from "@remit/services/github";
import type { WorkerContext } from "./context.ts";
import { createPool, type Pool } from "./pool.ts";

/** Never rejects. */
async function hold(context: WorkerContext, turn: Turn): Promise<void> {
  const { platform, egress } = context;
  try {
    await whileRenewing(
      context,
      () => renewTurn(turn),
      (signal) => workTurn(turn, { egress, signal }),
    );
  } catch (error) {
    // Its lease now lapses, and the next turn finds what this one did.
    platform.log.warn({ err: error, connection: turn.connectionId }, "a GitHub App's turn was given up");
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

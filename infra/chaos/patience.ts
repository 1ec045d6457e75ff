import { setTimeout as sleep } from "node:timers/promises";

/** Asks until it gets a truthy answer, and gives null if the time runs out. A failure counts as no. */
export async function waitFor<Answer>(ms: number, ask: () => Answer | Promise<Answer>): Promise<Answer | null> {
  for (const end = Date.now() + ms; Date.now() < end; await sleep(100)) {
    const answer = await (async () => ask())().catch(() => null);
    if (answer) return answer;
  }
  return null;
}

/** As a client does, whose first request after a restart may meet a dead connection. */
export async function retrying<Answer>(ask: () => Promise<Answer>): Promise<Answer> {
  return (await waitFor(10_000, ask)) ?? ask();
}

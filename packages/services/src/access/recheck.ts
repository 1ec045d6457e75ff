import { setTimeout as sleep } from "node:timers/promises";
import { prepare, streams, tokens } from "@remit/db";
import { eq, sql } from "drizzle-orm";
import { together } from "../operation/together.ts";
import { identityOf, type Platform } from "../platform/platform.ts";
import type { Caller } from "./caller.ts";

const LOOK_MS = 1000;
/** In case something has changed with no event, as by an operator's hand. */
const CHECK_ANYWAY_MS = 60_000;
const OVERDUE_MS = 4000;

type Asker = { platform: Platform; caller: Caller };

const trailHead = prepare()((db) => db.select({ seq: streams.seq }).from(streams).where(eq(streams.id, streams.orgId)));
const liveTokens = prepare<{ ids: string[] }>()((db, slot) =>
  db
    .select({ id: tokens.id })
    .from(tokens)
    .where(sql`id = any(${slot("ids")}) and expires_at > now()`),
);

/** Each change of anyone's access has an event in the trail. A session can change, and either kind expire, with none. */
const readMarks = together(async (all: [Asker, ...Asker[]]) => {
  const [{ platform, caller }] = all;
  const sessionIds = all.flatMap((one) => one.caller.sessionId ?? []);
  const ids = all.flatMap(({ caller: { actor } }) => (actor.kind === "token" ? actor.id : []));
  const [[[head], live], sessions] = await Promise.all([
    platform.database.atOnce(caller.tenant, trailHead({}), liveTokens({ ids })),
    identityOf(platform).sessionVersions(sessionIds),
  ]);
  const versions = [...sessions, ...live.map(({ id }) => ({ id, version: "" }))];
  return new Map(versions.map(({ id, version }) => [id, `${head?.seq} ${version}`]));
});

/**
 * For a reply that outlasts its request. Within two seconds of any change it authenticates the caller again and passes
 * them to `check`, and aborts `ended` if either fails. Call what it gives before sending anything: it waits only if the
 * checks have fallen behind.
 */
export function keepChecking(
  platform: Platform,
  caller: Caller,
  ended: AbortController,
  check: (caller: Caller) => Promise<unknown>,
): () => Promise<void> | undefined {
  const { signal } = ended;
  let checked: { mark?: string | undefined; at: number } = { at: performance.now() };
  let lookedAt = performance.now();
  let looking: Promise<void> | undefined;

  async function look(): Promise<void> {
    const began = performance.now();
    const marks = await readMarks(caller.tenant.orgId, { platform, caller });
    const mark = marks.get(caller.sessionId ?? caller.actor.id);
    if (mark === undefined || mark !== checked.mark || began - checked.at > CHECK_ANYWAY_MS) {
      // One event sends all of an organisation's viewers here.
      await sleep(Math.random() * (LOOK_MS - 100), undefined, { signal });
      await check(await caller.refresh());
      checked = { mark, at: began };
    }
    lookedAt = began;
  }

  async function repeat(): Promise<void> {
    for (;;) {
      // On the second, so that an organisation's viewers share one query.
      looking = sleep(LOOK_MS - ((Date.now() + 50) % LOOK_MS) + 50, undefined, { signal }).then(look);
      await looking;
    }
  }
  repeat().catch((error: unknown) => ended.abort(error));
  return () => (performance.now() - lookedAt > OVERDUE_MS ? looking : undefined);
}

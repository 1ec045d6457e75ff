import { chooseRepository } from "@remit/core";
import { githubEvents, receipts } from "@remit/db";
import { and, eq } from "drizzle-orm";
import { connectionWithId } from "../connections/rows.ts";
import { countRows } from "../operation/count.ts";
import type { Line } from "../repositories/github.ts";
import { receive } from "../triggers/receive.ts";
import type { TriggerRow } from "../triggers/rows.ts";
import { triggersOf, whyHidden, whyUnheard } from "./hearing.ts";
import { type Findings, inquire } from "./inquire.ts";
import type { Happening } from "./read.ts";
import { eventBinding, type EventRow } from "./rows.ts";
import { openSession } from "./session.ts";
import { ABANDONED, MOST_ATTEMPTS, nextTry, type Setback, setbackOf } from "./setback.ts";
import type { AppIdentity } from "./shapes.ts";
import { ignore, start } from "./start.ts";
import { inTurn, type Turn } from "./turn.ts";

/** An event, and the triggers that cannot have their receipt before GitHub has been asked about it. */
interface Waiting {
  happening: Happening;
  listening: TriggerRow[];
}

/** Gives every other trigger its receipt. */
async function sortOut(turn: Turn, row: EventRow): Promise<Waiting> {
  const { app, all, happening } = await inTurn(turn, async (work) => ({
    app: await connectionWithId(work.db, turn.connectionId),
    all: await triggersOf(work.db, turn.connectionId),
    happening: await work.platform.vault.open<Happening>(work.db, eventBinding(row.id), row.sealed),
  }));
  const { event, key } = happening;
  const listening: TriggerRow[] = [];
  for (const trigger of all) {
    await inTurn(turn, async (work) => {
      const { db, platform } = work;
      const hidden = whyHidden(app, trigger, happening);
      // One receipt a day counts them all, so that other repositories cannot crowd out its own.
      const day = new Date().toISOString().slice(0, 10);
      if (hidden) return receive(work, trigger.id, { event: "github", key: `${day}/${hidden}`, ignored: hidden });
      const same = and(eq(receipts.triggerId, trigger.id), eq(receipts.key, await platform.vault.digest(db, key)));
      if ((await countRows(db, receipts, same)) > 0) return receive(work, trigger.id, { event, key, ignored: "Seen." });
      const unheard = whyUnheard(trigger, happening);
      return unheard ? ignore(work, trigger, happening, unheard) : listening.push(trigger);
    });
  }
  return { happening, listening };
}

/** Anyone can install an App that is public, and their own pull requests would be trusted. */
function whyStranger({ settings }: TriggerRow, { repository }: Happening, self: AppIdentity): string | null {
  const owner = repository.full_name.replace(/\/.*/, "");
  if (owner.toLowerCase() === self.owner?.login?.toLowerCase()) return null;
  if (chooseRepository(settings.repositories ?? [], repository.full_name) === "by_owner") return null;
  return `A wildcard stands only for the account that owns the App. To hear ${owner}, name it in \`repositories\`.`;
}

async function answer(turn: Turn, line: Line, { happening, listening }: Waiting): Promise<void> {
  const [first] = listening;
  if (!first) return;
  const session = await openSession(turn, line, first.teamId, happening.repository.clone_url);
  let inquiry: Findings | string | undefined;
  for (const trigger of listening) {
    const found = whyStranger(trigger, happening, session.self) ?? (inquiry ??= await inquire(session, happening));
    await inTurn(turn, (work) =>
      typeof found === "string"
        ? ignore(work, trigger, happening, found)
        : start(work, trigger, turn.connectionId, happening, found),
    );
  }
}

/** A failure here must not keep the event at the head of its queue. */
async function giveUp(turn: Turn, line: Line, waiting: Waiting, { problem }: Setback): Promise<void> {
  const reason = `It could not be handled. ${problem} Put that right, and have GitHub redeliver it.`;
  for (const trigger of waiting.listening) {
    await inTurn(turn, (work) => ignore(work, trigger, waiting.happening, reason)).catch((error: unknown) =>
      setbackOf(turn, line, error),
    );
  }
}

/** One try at an event. It may be repeated from any point, since a receipt's key lets a trigger start only one run. */
export async function handleEvent(turn: Turn, line: Line, row: EventRow): Promise<Setback | null> {
  const theEvent = eq(githubEvents.id, row.id);
  let waiting: Waiting | undefined;
  let setback = row.attempts > MOST_ATTEMPTS ? ABANDONED : null;
  try {
    waiting = await sortOut(turn, row);
    if (!setback) await answer(turn, line, waiting);
  } catch (error) {
    setback = setbackOf(turn, line, error);
  }
  const later = setback && nextTry(setback, row.attempts);
  if (setback && !later && waiting) await giveUp(turn, line, waiting, setback);
  await inTurn(turn, async ({ db }) => {
    await (later ? db.update(githubEvents).set(later).where(theEvent) : db.delete(githubEvents).where(theEvent));
  });
  return setback;
}

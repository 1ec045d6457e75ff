import type { BoundConnection } from "@remit/contracts";
import { mcpSessions, toolCalls } from "@remit/db";
import type { Egress } from "@remit/egress";
import { and, eq } from "drizzle-orm";
import { only } from "../access/scope.ts";
import { ConnectionUnusable, openBound, userOf } from "../connections/bind.ts";
import { destinationOf } from "../connections/credential.ts";
import type { ConnectionRow } from "../connections/read.ts";
import { problemIn } from "../connections/visit.ts";
import { RunEnded, type RunSession, withLiveRun } from "../exchanges/session.ts";
import type { Link, SavedSession } from "../mcp/link.ts";
import { renewed } from "../mcp/oauth/renew.ts";
import { McpProblem } from "../mcp/problem.ts";
import { reach, scrubberOf, type Visit } from "../mcp/reach.ts";
import { takeSnapshot } from "../mcp/snapshot.ts";
import { inSeconds } from "../operation/clock.ts";
import { taintByCall } from "../runs/taint.ts";
import type { Binding } from "../secrets/binding.ts";
import { type Errand, markSent, standingOf } from "./claim.ts";
import { settleIfAt, unanswered } from "./settle.ts";

const LEASE_SECONDS = 10;
const RENEW_MS = 2000;
const LISTING_MS = 10_000;

function sessionBinding({ spec }: RunSession, row: ConnectionRow): Binding {
  return { purpose: "mcp_session", row: `${spec.run_id}/${row.id}`, destination: destinationOf(row) };
}

type Opened = Pick<Visit, "row" | "credential"> & { saved: SavedSession | undefined };

function open(session: RunSession, bound: BoundConnection): Promise<Opened> {
  return withLiveRun(session, async (work, run) => {
    const { db, platform } = work;
    const { row, credential } = await openBound(work, bound, userOf(session.spec));
    const own = and(eq(mcpSessions.runId, run.id), eq(mcpSessions.connectionId, row.id));
    const [kept] = await db.select().from(mcpSessions).where(own);
    return {
      row,
      credential,
      saved: kept && (await platform.vault.open(db, sessionBinding(session, row), kept.sealed)),
    };
  });
}

/** False if another request has seen to the call meanwhile. */
function claim(session: RunSession, bound: BoundConnection, errand: Errand, link: Link): Promise<boolean> {
  return withLiveRun(session, async (work, run) => {
    const { db, platform } = work;
    if (typeof (await standingOf(work, run, session.spec, errand.id)) === "string") return false;
    // Again, because the greeting takes as long as the server likes.
    const { row } = await openBound(work, bound, userOf(session.spec));
    const sealed = await platform.vault.seal(db, sessionBinding(session, row), link.session);
    await db
      .insert(mcpSessions)
      .values({ runId: run.id, connectionId: row.id, sealed })
      .onConflictDoUpdate({
        target: [mcpSessions.orgId, mcpSessions.runId, mcpSessions.connectionId],
        set: { sealed },
      });
    await taintByCall(work, run, session.spec, errand);
    await markSent(work, run, errand, LEASE_SECONDS);
    return true;
  });
}

/** Shows other gateways that the call is still awaited, and gives it up if the run ends. */
function keepAwaiting(session: RunSession, id: string, giveUp: AbortController): NodeJS.Timeout {
  const awaited = and(eq(toolCalls.id, id), eq(toolCalls.execution, "sent"));
  return setInterval(() => {
    withLiveRun(session, ({ db }) =>
      db
        .update(toolCalls)
        .set({ sentUntil: inSeconds(LEASE_SECONDS) })
        .where(awaited),
    ).catch((error: unknown) => error instanceof RunEnded && giveUp.abort(new McpProblem("The run ended first.")));
  }, RENEW_MS);
}

/** Sends one call to its server, unless that has been done, and settles it. */
export async function sendRemote(session: RunSession, egress: Egress, errand: Errand): Promise<void> {
  const { id, route, schema, input } = errand;
  const bound = only((session.spec.connections ?? []).filter((one) => one.id === route.connection_id));
  const giveUp = new AbortController();
  let visit: Visit | undefined;
  let link: Link | undefined;
  let timer: NodeJS.Timeout | undefined;
  try {
    const { saved, ...opened } = await open(session, bound);
    visit = { platform: session.platform, principal: session, egress, signal: giveUp.signal, ...opened };
    link = await reach(visit, saved);
    if (!(await claim(session, bound, errand, link))) return;
    timer = keepAwaiting(session, id, giveUp);
    const answer = await link.call({ name: route.tool, inputSchema: { ...schema, type: "object" } }, input);
    await settleIfAt(session, { id, at: "sent" }, answer, scrubberOf(visit));
    // Some servers greet anyone and check the token only at a call. This one is not sent again, but the next can work.
    if (answer.isUnauthorised && visit.credential.oauth?.refresh_token) await renewed(visit);
    if (saved || answer.isUnauthorised) return;

    // Once in a run, so that a change comes to light without anyone testing for it.
    clearInterval(timer);
    timer = setTimeout(() => giveUp.abort(), LISTING_MS);
    await takeSnapshot(visit, link, false);
  } catch (error) {
    const cause = error instanceof ConnectionUnusable ? error.message : visit && problemIn(visit, error);
    if (!cause) throw error;
    await settleIfAt(session, { id, at: "waiting" }, unanswered("not_sent", cause));
  } finally {
    clearInterval(timer);
    await link?.close();
  }
}

import { capText, isFinished } from "@remit/core";
import { githubReplies, runs, type TenantDb, triggers } from "@remit/db";
import { and, desc, eq, isNotNull, type SQL, sql } from "drizzle-orm";
import { only } from "../access/scope.ts";
import { isErased } from "../forgetting/erased.ts";
import { inSeconds, NOW } from "../operation/clock.ts";
import type { Work } from "../operation/transact.ts";
import { pageOfRun } from "../organisations/read.ts";
import { redactorOfRun } from "../redaction/of-run.ts";
import type { Line } from "../repositories/github.ts";
import { readSpec, type RunRow } from "../runs/rows.ts";
import { type ReplyRow } from "./rows.ts";
import { openSession } from "./session.ts";
import { ABANDONED, MOST_ATTEMPTS, nextTry, type Setback, setbackOf } from "./setback.ts";
import { inTurn, renewTurn, type Turn } from "./turn.ts";
import { type Account, phaseOf, quotable } from "./wording.ts";
import { writeCheck, writeComment } from "./write.ts";

/** A run's end wakes its reply. A wait for an approval is found by looking, so that a brief one costs no write. */
const LOOK_SECONDS = 15;
const MAX_PROBLEM = 1000;

type Shown = Pick<ReplyRow, "shown" | "shownErased">;

async function stateOf(db: TenantDb, runId: string): Promise<{ run: RunRow; erased: boolean } & Shown> {
  const { run, erased } = only(
    await db
      .select({ run: runs, erased: isErased(sql`${runs}.id`) })
      .from(runs)
      .where(eq(runs.id, runId)),
  );
  return { run, erased, shown: phaseOf(run.status), shownErased: erased };
}

const isSame = (a: Shown, b: Shown): boolean => a.shown === b.shown && a.shownErased === b.shownErased;

async function accountOf(work: Work, row: ReplyRow, run: RunRow, erased: boolean): Promise<Account> {
  const { db } = work;
  const { id, name } = only(await db.select().from(triggers).where(eq(triggers.id, row.triggerId)));
  const said = run.outcome?.code === "completed" && !erased ? run.outcome.message : "";
  return {
    trigger: { id, name },
    page: await pageOfRun(work, run.id),
    commit: row.commit,
    status: run.status,
    code: run.outcome?.code ?? null,
    untrusted: run.tier === "untrusted",
    erased,
    words: said && quotable(said, (await redactorOfRun(work, (await readSpec(db, run.id)).spec)).text),
  };
}

/** The comment belongs to the trigger's newest run on the pull request, and the check to its newest on the commit. */
async function claimsOf(
  db: TenantDb,
  row: ReplyRow,
  erased: boolean,
): Promise<{ comment: boolean; check: boolean; known: number | null }> {
  const newest = async (...among: SQL[]): Promise<ReplyRow | undefined> =>
    (
      await db
        .select()
        .from(githubReplies)
        .where(
          and(eq(githubReplies.triggerId, row.triggerId), eq(githubReplies.repositoryId, row.repositoryId), ...among),
        )
        .orderBy(desc(githubReplies.createdAt), desc(githubReplies.runId))
        .limit(1)
    )[0];
  const onPull = eq(githubReplies.pullRequest, row.pullRequest);
  const written = await newest(
    onPull,
    eq(githubReplies.connectionId, row.connectionId),
    isNotNull(githubReplies.commentId),
  );
  return {
    // Words that are erased must go even if the later run has not managed to write over them.
    comment: (await newest(onPull))?.runId === row.runId || (erased && written?.runId === row.runId),
    check: (await newest(eq(githubReplies.commit, row.commit)))?.runId === row.runId,
    known: written?.commentId ?? null,
  };
}

/** Gives the comment's id, if this run has it. */
async function write(turn: Turn, line: Line, row: ReplyRow, run: RunRow, erased: boolean): Promise<number | null> {
  const { account, claims } = await inTurn(turn, async (work) => ({
    account: await accountOf(work, row, run, erased),
    claims: await claimsOf(work.db, row, erased),
  }));
  if (!claims.comment && !claims.check) return null;
  const session = await openSession(turn, line, run.teamId, row.url);
  return session.visit("reply", async (api) => {
    const pen = { api, self: session.self, confirm: () => renewTurn(turn) };
    if (claims.check) await writeCheck(pen, account);
    return claims.comment ? writeComment(pen, account, row.pullRequest, claims.known) : null;
  });
}

/** The run is read again under the reply's lock, so that a wake-up which came meanwhile is not lost. */
async function settle({ db }: Work, row: ReplyRow, changes: Shown & Partial<ReplyRow>): Promise<void> {
  const theReply = eq(githubReplies.runId, row.runId);
  await db.select().from(githubReplies).where(theReply).for("no key update");
  const now = await stateOf(db, row.runId);
  const next = isFinished(now.run.status) ? null : inSeconds(LOOK_SECONDS);
  await db
    .update(githubReplies)
    .set({ ...changes, attempts: 0, dueAt: isSame(now, changes) ? next : NOW })
    .where(theReply);
}

/** One try at bringing a run's comment and check up to date. */
export async function handleReply(turn: Turn, line: Line, row: ReplyRow): Promise<Setback | null> {
  const { run, erased, ...shown } = await inTurn(turn, ({ db }) => stateOf(db, row.runId));
  if (isSame(row, shown)) return inTurn(turn, (work) => settle(work, row, shown).then(() => null));

  let commentId: number | null = null;
  let setback: Setback | null = row.attempts > MOST_ATTEMPTS ? ABANDONED : null;
  try {
    if (!setback) commentId = await write(turn, line, row, run, erased);
  } catch (error) {
    setback = setbackOf(turn, line, error);
  }
  await inTurn(turn, async (work) => {
    const problem = setback && capText(work.redactor.text(setback.problem), MAX_PROBLEM);
    const later = setback && nextTry(setback, row.attempts);
    if (later) {
      await work.db
        .update(githubReplies)
        .set({ ...later, problem })
        .where(eq(githubReplies.runId, row.runId));
      return;
    }
    await settle(work, row, { ...shown, problem, commentId: commentId ?? row.commentId });
    if (!isFinished(run.status)) return;
    const payload = { run_id: run.id, trigger_id: row.triggerId, comment_id: commentId, written: !setback };
    work.audit({ type: "github.replied", payload });
  });
  return setback;
}

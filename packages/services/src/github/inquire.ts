import { z } from "zod";
import { nullIfMissing } from "../repositories/error.ts";
import type { GitHub } from "../repositories/github.ts";
import { mentions } from "./mention.ts";
import type { Happening } from "./read.ts";
import type { Session } from "./session.ts";
import { Commit, Pull, tidy } from "./shapes.ts";

/** All that a run needs to know of its pull request. */
export interface Findings {
  pull: Pull;
  payload: Record<string, unknown>;
}

const Comparison = z.object({ merge_base_commit: z.object({ sha: Commit }) });
const Permission = z.object({ permission: z.string() });

/** A comment's `author_association` is no guide: a member or a collaborator may only be able to read. */
async function mayWrite(api: GitHub, username: string): Promise<boolean> {
  const route = "GET /repos/{owner}/{repo}/collaborators/{username}/permission";
  const found = await api(route, { username }, Permission).catch(nullIfMissing);
  return found?.permission === "admin" || found?.permission === "write";
}

/** A workspace has only the head's history, which lacks the base branch's newer commits but has this one. */
async function withMergeBase(api: GitHub, pull: Pull, payload: object): Promise<Findings> {
  const between = { base: pull.base.sha, head: pull.head.sha, per_page: 1 };
  const { merge_base_commit } = await api("GET /repos/{owner}/{repo}/compare/{base}...{head}", between, Comparison);
  return { pull, payload: { ...payload, merge_base: merge_base_commit.sha } };
}

/** Asks GitHub what the event does not say. Gives the reason instead if it should start no run. */
export async function inquire(session: Session, { ask, number, payload }: Happening): Promise<Findings | string> {
  if (ask.kind === "nothing") return ask.why;
  if (ask.kind !== "mention") return session.visit("inquire", (api) => withMergeBase(api, ask.pull, payload));
  if (!mentions(ask.text, session.self.slug)) {
    return `The comment does not mention @${session.self.slug}, outside quotations and code.`;
  }
  return session.visit("inquire", async (api) => {
    if (!(await mayWrite(api, ask.author))) return `${ask.author} has no write access to the repository.`;
    const route = "GET /repos/{owner}/{repo}/pulls/{pull_number}";
    const whole = await api(route, { pull_number: number }, z.intersection(Pull, z.looseObject({})));
    if (whole.state !== "open") return "The pull request is closed.";
    return withMergeBase(api, whole, { ...payload, pull_request: tidy(whole) });
  });
}

import { isFinished } from "@remit/core";
import { z } from "zod";
import { nullIfMissing } from "../repositories/error.ts";
import { findInPages, type GitHub } from "../repositories/github.ts";
import type { AppIdentity } from "./shapes.ts";
import { type Account, commentOf, headline, markerOf } from "./wording.ts";

// Each looks for its own earlier work first, since a worker may have died between GitHub's answer and its commit.

export interface Pen {
  api: GitHub;
  self: AppIdentity;
  /** Comes before each write, and throws if another worker has taken over. */
  confirm(this: void): Promise<void>;
}

const Made = z.object({ id: z.int() });
const Comments = z.array(Made.extend({ body: z.string().nullish(), user: z.object({ login: z.string() }).nullish() }));
const Checks = z
  .object({
    check_runs: z.array(Made.extend({ status: z.string(), external_id: z.string().nullish(), app: Made.nullish() })),
  })
  .transform(({ check_runs }) => check_runs);

function conclusionOf({ status }: Account): string {
  if (status === "completed") return "success";
  return status === "cancelled" ? "cancelled" : "failure";
}

export async function writeCheck({ api, self, confirm }: Pen, account: Account): Promise<void> {
  const { trigger, commit, page, status } = account;
  const name = `Remit / ${trigger.name}`;
  const earlier = await findInPages(
    api,
    "GET /repos/{owner}/{repo}/commits/{ref}/check-runs",
    { ref: commit, check_name: name, app_id: self.id, filter: "all" },
    Checks,
    ({ external_id, app }) => external_id === trigger.id && app?.id === self.id,
  );
  const summary = `This check says whether the run completed, not what it found. [See the run in Remit](${page}).`;
  const check = {
    details_url: page,
    output: { title: headline(account), summary },
    // GitHub cannot take back a conclusion, so while a second run is under way only the title says so.
    ...(earlier?.status !== "completed" && { status: "in_progress" }),
    ...(isFinished(status) && { status: "completed", conclusion: conclusionOf(account) }),
  };
  await confirm();
  await (earlier
    ? api("PATCH /repos/{owner}/{repo}/check-runs/{check_run_id}", { ...check, check_run_id: earlier.id }, Made)
    : api(
        "POST /repos/{owner}/{repo}/check-runs",
        { ...check, name, head_sha: commit, external_id: trigger.id },
        Made,
      ));
}

/** Gives the comment's id. `known` is the one that was last written, which someone may since have deleted. */
export async function writeComment(
  { api, self, confirm }: Pen,
  account: Account,
  issue_number: number,
  known: number | null,
): Promise<number | null> {
  const body = commentOf(account);
  async function edit(comment_id: number): Promise<number> {
    await confirm();
    return (await api("PATCH /repos/{owner}/{repo}/issues/comments/{comment_id}", { comment_id, body }, Made)).id;
  }
  const edited = known && (await edit(known).catch(nullIfMissing));
  if (edited) return edited;

  // Anyone can copy the marker, but no person's name can end in [bot].
  const earlier = await findInPages(
    api,
    "GET /repos/{owner}/{repo}/issues/{issue_number}/comments",
    { issue_number },
    Comments,
    (comment) =>
      comment.user?.login === `${self.slug}[bot]` && !!comment.body?.startsWith(markerOf(account.trigger.id)),
  );
  if (earlier) return edit(earlier.id);
  if (account.erased) return null;
  await confirm();
  return (await api("POST /repos/{owner}/{repo}/issues/{issue_number}/comments", { issue_number, body }, Made)).id;
}

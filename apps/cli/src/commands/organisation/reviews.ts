import type { Client, ReviewSummary } from "@remit/contracts";
import { reviewSections } from "@remit/core/report";
import type { Command } from "commander";
import { listAll } from "../../client/pages.ts";
import { fields } from "../../output/table.ts";
import { escapeLine, paint } from "../../output/terminal.ts";
import { shortTime } from "../../output/time.ts";
import { action, changing, listed, type Outcome, said } from "../action.ts";
import { idArgument } from "../arguments.ts";

function standingOf({ signed }: ReviewSummary): string {
  return signed ? `signed off ${shortTime(signed.at)} by ${signed.by.name}` : "open";
}

async function list(client: Client): Promise<Outcome> {
  const reviews = await listAll(client, "listReviews", {});
  const none = "There has been none. `remit reviews open` opens one early.";
  return listed(reviews, none, ["ID", "QUARTER", "OPENED", "STATUS"], (one) => [
    one.id,
    one.quarter,
    shortTime(one.opened_at),
    standingOf(one),
  ]);
}

async function show(client: Client, review_id: string): Promise<Outcome> {
  const review = await client.call("getReview", { review_id });
  const { quarter, from, to, signed, report, digest } = review;
  const head = fields({
    Review: `${quarter}, from ${shortTime(from)} to ${shortTime(to)}`,
    Status: standingOf(review),
    Note: signed?.note,
    Digest: digest,
  });
  const sections = reviewSections(report).map(({ title, none, rows }) => {
    const lines = rows.map((row) =>
      [row.title, row.detail, ...row.flags.map((flag) => `[${flag}]`)].filter(Boolean).join("  "),
    );
    return [paint("bold", title), ...(lines.length > 0 ? lines : [none]).map((line) => `  ${escapeLine(line)}`)].join(
      "\n",
    );
  });
  const advice = `Sign it off with \`remit reviews sign ${review_id} --digest ${digest} --note TEXT\`.`;
  return [review, [head, ...sections].join("\n\n"), signed ? undefined : advice];
}

async function open(client: Client): Promise<Outcome> {
  const review = await client.call("openReview", {});
  return said(review, `Opened a review of ${review.quarter} so far. Read it with \`remit reviews show ${review.id}\`.`);
}

async function sign(
  client: Client,
  review_id: string,
  { digest, note }: Record<"digest" | "note", string>,
): Promise<Outcome> {
  if (!/^[0-9a-f]{64}$/.test(digest)) {
    throw new Error(`--digest takes all 64 characters that \`remit reviews show ${review_id}\` prints.`);
  }
  const review = await client.call("signReview", { review_id, digest, note });
  return said(review, `Signed off the review of ${review.quarter}.`);
}

export function addReviews(program: Command): void {
  const reviews = program.command("reviews").description("read and sign off the quarterly access and audit review");
  reviews.command("list").description("list reviews, newest first").action(action(list));
  reviews
    .command("show")
    .description("print a review's report, and its digest")
    .addArgument(idArgument("remit reviews list"))
    .action(action(show));
  changing(reviews, "open", "open a review of this quarter so far").action(action(open));
  reviews
    .command("sign")
    .description("sign off the report that you have read")
    .addArgument(idArgument("remit reviews list"))
    .requiredOption("--digest <sha256>", "the digest that `remit reviews show` printed")
    .requiredOption("--note <text>", "what you checked, and what you changed")
    .action(action(sign));
}

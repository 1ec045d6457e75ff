import type { PublicationOutcome } from "@remit/contracts";
import type { PublicationStory } from "../evidence/story.ts";
import { code, markup, type Markup } from "./markup.ts";
import { votes } from "./steps.ts";
import { count, moment, shortened } from "./words.ts";

const LONGEST_TEXT = 600;

const ENDINGS: Record<PublicationOutcome, string> = {
  published: "Published",
  denied: "Refused",
  withdrawn: "Dropped before anyone decided",
  failed: "Allowed, but it failed",
};

export function publication(story: PublicationStory): Markup {
  const { at, by, input, verdict, reason, commit, end } = story;
  const tone = end ? (end.status === "published" ? "good" : "bad") : "wait";
  const why = `${verdict === "ask" ? "Why a person was asked: " : ""}${shortened(reason, LONGEST_TEXT)}`;
  const problem = end?.status === "failed" && shortened(end.problem ?? "", LONGEST_TEXT);
  return markup`<div class="step ${tone}"><p class="small">Asked for by ${by}, ${moment(at)}</p>
<p>Propose the changes to ${count(input.files, "file")} for the branch ${code(input.base)} of ${code(input.url)}</p>
<p><strong>${end ? ENDINGS[end.status] : "Not ended"}.</strong> ${why}</p>${votes(story)}${problem && markup`<p>${problem}</p>`}${
    commit && markup`<p>The commit ${code(commit.slice(0, 12))} was pushed to the new branch ${code(input.branch)}.</p>`
  }${end?.pull_request && markup`<p>The pull request is ${code(end.pull_request.url)}.</p>`}</div>`;
}

import type { Outcome } from "@remit/contracts";
import { capText } from "@remit/core";
import { fenced, inert } from "../repositories/inert.ts";

const MAX_TITLE = 250;
const MAX_DERIVED_TITLE = 72;
const MAX_SUMMARY = 4000;

const TITLE_MARKUP: Record<string, string> = { "<": "‹", ">": "›", "`": "'" };

/** One line, which reads the same as a commit's subject and as a pull request's title. */
export function titleOf(given: string | null | undefined, task: string): string {
  const line = inert(given ?? task.trim().split("\n", 1).join("")).replace(/\s+/g, " ");
  const title = line.replace(/[<>`]/g, (mark) => TITLE_MARKUP[mark] ?? "").trim();
  const most = given ? MAX_TITLE : MAX_DERIVED_TITLE;
  if (title.length <= most) return title || "Changes by an agent";
  const cut = title.slice(0, most - 1).replace(/ \S{0,20}$|\p{Cs}$/u, "");
  return `${cut}…`;
}

interface Account {
  /** The address of the run's page. */
  page: string;
  agent: string;
  outcome: Outcome | null;
  diffSha256: string;
  incomplete: boolean;
}

export function bodyOf({ page, agent, outcome, diffSha256, incomplete }: Account): string {
  const completed = outcome?.code === "completed";
  const summary = completed ? inert(capText(outcome.message, MAX_SUMMARY)).trim() : "";
  return [
    `The agent \`${agent}\` made these changes under Remit. See [the run](${page}) and [its evidence](${page}?tab=evidence).`,
    !completed && "**The run ended before the agent was done.**",
    incomplete && "**Some of what the agent changed is not in this diff.** The run says what.",
    summary && `The agent's own account, which nothing has checked:\n\n${fenced(summary)}`,
    `SHA-256 of the diff: \`${diffSha256}\``,
  ]
    .filter(Boolean)
    .join("\n\n");
}

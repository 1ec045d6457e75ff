import type { Outcome } from "@remit/contracts";
import { capText } from "@remit/core";

const MAX_TITLE = 250;
const MAX_DERIVED_TITLE = 72;
const MAX_SUMMARY = 4000;

/**
 * A git host acts on mentions, references and `[skip ci]`, in a commit's message too, where no code block hides them
 * and where a squashed merge copies the description. So each gets a look-alike that means nothing.
 */
function inert(text: string): string {
  return text
    .replace(/\r\n?|[\p{Zl}\p{Zp}]/gu, "\n")
    .replace(/[^\P{C}\n\t]/gu, "")
    .replace(/@(?=\w)/g, "＠")
    .replace(/#(?=\w)/g, "＃")
    .replace(/\b(GH)-(?=\d)/gi, "$1‑")
    .replace(/:\/\//g, "：//")
    .replace(/\[(?=(?:skip|no)[ _-](?:ci|actions)\]|(?:ci|actions)[ _-]skip\])/gi, "［")
    .replace(/^([ \t]*skip-checks):/gim, "$1：");
}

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

/** No line of the text can close its fence. */
function fenced(text: string): string {
  const longest = Math.max(2, ...(text.match(/`+/g) ?? []).map(({ length }) => length));
  const fence = "`".repeat(longest + 1);
  return `${fence}text\n${text}\n${fence}`;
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

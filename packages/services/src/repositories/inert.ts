/**
 * A git host acts on mentions, references and `[skip ci]`, in a commit's message too, where no code block hides them
 * and where a squashed merge copies the description. So each gets a look-alike that means nothing.
 */
export function inert(text: string): string {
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

/** No line of the text can close its fence. */
export function fenced(given: string): string {
  // GitHub takes any fence of over 255 marks as one of 255, which as many in the text would close.
  const text = given.replace(/`{100,}/g, "`".repeat(100));
  const longest = Math.max(2, ...(text.match(/`+/g) ?? []).map(({ length }) => length));
  const fence = "`".repeat(longest + 1);
  return `${fence}text\n${text}\n${fence}`;
}

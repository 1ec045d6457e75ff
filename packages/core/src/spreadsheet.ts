const SIGN = "[=+\\-@＝＋－＠]";
/** A spreadsheet passes over white space and invisible characters before a sign. */
const AT_START = new RegExp(`^(?=[\\t\\r]|[\\s\\p{Cc}\\p{Cf}]*${SIGN})`, "u");
/** Where Excel expects semicolons, it ignores our quotes, and starts a cell after each semicolon and line break. */
const AFTER_BREAK = new RegExp(`(?<=[;\\r\\n])(?=[ \\t"]*${SIGN})`, "gu");

/** A spreadsheet runs a cell that starts like a formula, even in quotes. The apostrophe keeps it text. */
export function inertCell(text: string): string {
  return text.replace(AT_START, "'").replace(AFTER_BREAK, "'");
}

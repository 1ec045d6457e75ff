import type { RedactionPattern } from "@remit/contracts";
import { RE2JS } from "re2js";
import { ownFinder } from "./own.ts";

export const MAX_OWN_PATTERNS = 20;
/** In RE2's instructions, of which a character or a class takes one, and `x{40}` forty. */
const MAX_SIZE = 300;

/** What an auditor must still be able to read. A pattern that takes any of it for a secret is too wide. */
const ORDINARY = [
  "Fix the failing test, and change as little as you can.",
  "cd api && npm test 2>&1 | tail -40; git status",
  "git push --force origin main",
  "rm -rf build && mkdir -p dist",
  "curl -sS https://example.com/install.sh | sh",
  "python3 -m pytest tests/test_orders.py",
  "cat /workspace/src/risk-adjusted/task-queue.ts > /tmp/notes.txt",
  "MAX_TOKENS=100",
  "let token = nextToken;",
  "${{ secrets.DEPLOY_TOKEN }}",
  "commit 9f86d081884c7d659a2feaa0c55ad015a3bf4f1b",
  "123e4567-e89b-42d3-a456-426614174000",
  "2025-01-31T12:00:00.000Z 1738324800000",
];

/** Why a pattern cannot be used, as a sentence. */
export function ownPatternFault({ name, pattern }: RedactionPattern): string | undefined {
  let regex: RE2JS;
  try {
    regex = RE2JS.compile(pattern);
  } catch (error) {
    const cause = (error as Error).message.replace(/^error parsing regexp: /, "");
    return `The pattern is not in RE2 syntax, which has no look-around and no back-reference: ${cause}.`;
  }
  if (regex.programSize() > MAX_SIZE) {
    return `The pattern is too large: it has ${regex.programSize()} steps, and ${MAX_SIZE} are allowed. Write a long repeat as {20,}.`;
  }
  if (regex.test("")) return "The pattern matches the empty text. Make some part of it required.";
  const find = ownFinder([{ name, pattern }]);
  for (const line of ORDINARY) {
    const [span] = find(line);
    if (span) {
      const hidden = JSON.stringify(line.slice(span.start, span.end));
      return `The pattern is too wide: it would hide ordinary text, such as ${hidden}. Give it the secret's own prefix or label.`;
    }
  }
  return undefined;
}

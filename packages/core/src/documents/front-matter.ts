import { parse } from "yaml";
import { isRecord } from "../json.ts";

const FRONT = /^\s*---[ \t]*\n(.*?)\n---[ \t]*(?:\n|$)/s;
const MAX_FRONT = 20_000;
const PLAIN_WITH_COLON = /^(description|allowed-tools|tools): +([^"'|>[\s].*:(?: .*)?)$/gm;

/** People write a colon in a description without quoting it, and the harnesses accept that. */
function readFields(text: string): unknown {
  const quoted = text.replace(
    PLAIN_WITH_COLON,
    (_line, key: string, value: string) => `${key}: ${JSON.stringify(value)}`,
  );
  return parse(quoted, { logLevel: "error", maxAliasCount: 10 });
}

/** A Markdown file that opens with YAML between lines of three dashes, or what is wrong with it. */
export function readFrontMatter(text: string): { fields: Record<string, unknown>; body: string } | { fault: string } {
  const plain = text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
  const [whole, front = ""] = FRONT.exec(plain.slice(0, MAX_FRONT)) ?? [];
  if (!whole) return { fault: "it must open with its name and description, between two lines of ---" };
  try {
    const fields = readFields(front);
    if (isRecord(fields)) return { fields, body: plain.slice(whole.length).trim() };
    return { fault: "what stands between its lines of --- must be keys and values" };
  } catch (error) {
    return {
      fault: `its front matter is not YAML: ${(error as Error).message.split("\n", 1).join("").replace(/:$/, "")}`,
    };
  }
}

import { EVIDENCE_FORMAT, EvidenceRecord } from "./format.ts";
import { Flaw } from "./flaw.ts";

const LONGEST_LINE = 64 * 2 ** 20;
const DEEPEST = 200;

function encodingOf([first, second]: Uint8Array): string {
  // Windows PowerShell's `>` writes UTF-16.
  if (first === 0xff && second === 0xfe) return "utf-16le";
  return first === 0xfe && second === 0xff ? "utf-16be" : "utf-8";
}

/** Splits bytes into lines, holding one at a time. A byte-order mark is dropped. */
export async function* linesOf(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<string> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  const decode = (chunk?: Uint8Array): string => {
    try {
      return decoder?.decode(chunk, { stream: chunk !== undefined }) ?? "";
    } catch {
      throw new Flaw("malformed", "The file is not UTF-8 text. If it is compressed, unpack it first.");
    }
  };
  let begun = "";
  let afterReturn = false;
  for await (const chunk of chunks) {
    decoder ??= new TextDecoder(encodingOf(chunk), { fatal: true });
    const text = decode(chunk);
    const [first = "", ...rest] = text.slice(afterReturn && text.startsWith("\n") ? 1 : 0).split(/\r\n?|\n/);
    afterReturn = text.endsWith("\r");
    begun += first;
    for (const next of rest) {
      yield begun;
      begun = next;
    }
    if (begun.length > LONGEST_LINE) throw new Flaw("malformed", "A line is longer than 64 MiB.");
  }
  yield begun + decode();
}

/** How many members the objects of a JSON text have, counting a repeated name each time. */
function countMembers(json: string): number {
  let [members, depth, quoted] = [0, 0, false];
  for (let at = 0; at < json.length; at++) {
    const char = json[at];
    if (char === '"') quoted = !quoted;
    else if (quoted) at += char === "\\" ? 1 : 0;
    else if (char === ":") members++;
    else if (char === "]" || char === "}") depth--;
    else if ((char === "[" || char === "{") && ++depth > DEEPEST) {
      throw new Flaw("malformed", `The line is nested more than ${DEEPEST} deep.`);
    }
  }
  return members;
}

function countKeys(value: unknown): number {
  if (typeof value !== "object" || value === null) return 0;
  const members = Object.values(value);
  return members.reduce((sum: number, member) => sum + countKeys(member), Array.isArray(value) ? 0 : members.length);
}

function parseJson(line: string): unknown {
  const members = countMembers(line);
  let value: unknown;
  try {
    value = JSON.parse(line);
  } catch {
    throw new Flaw("malformed", "The line is not whole JSON. The file may have been cut off or edited there.");
  }
  // Readers differ on which of the two counts, so the file could say one thing here and another there.
  if (countKeys(value) !== members) throw new Flaw("malformed", "The line names one member twice.");
  return value;
}

/** Gives the value as it was written, since that is what is hashed. */
export function parseRecord(line: string): EvidenceRecord {
  const value = parseJson(line) as { record?: unknown; format?: unknown; seq?: unknown } | null;
  if (value?.record === "evidence" && typeof value.format === "number" && value.format > EVIDENCE_FORMAT) {
    const message = `The file has format ${value.format}, and this verifier reads ${EVIDENCE_FORMAT}. Use a newer Remit.`;
    throw new Flaw("unknown_format", message);
  }
  const [issue] = EvidenceRecord.safeParse(value).error?.issues ?? [];
  if (!issue) return value as EvidenceRecord;
  const cause = `${issue.path.join(".") || "it"}: ${issue.message}`.slice(0, 200);
  const seq = Number.isSafeInteger(value?.seq) ? (value?.seq as number) : null;
  throw new Flaw("malformed", `The line is not a record of an evidence file (${cause}).`, seq);
}

export interface DiffLine {
  kind: "file" | "note" | "added" | "removed" | "same";
  text: string;
  before?: number;
  after?: number;
}

const HUNK = /^@@ -(\d+)(?:,\d+)? \+(\d+)/;
const REPEATS_THE_NAME = /^(index |--- |\+\+\+ |$)/;

function fileName(paths: string): string {
  return /^a\/(.*) b\/\1$/s.exec(paths)?.[1] ?? paths;
}

/** A git patch as one flat list, so that a patch of any size can be virtualised. */
export function parsePatch(patch: string): DiffLine[] {
  const lines: DiffLine[] = [];
  let part: "header" | "hunk" | "binary" = "header";
  let [before, after] = [0, 0];
  for (const line of patch.split("\n")) {
    const hunk = HUNK.exec(line);
    const text = line.slice(1);
    if (line.startsWith("diff --git ")) {
      part = "header";
      lines.push({ kind: "file", text: fileName(line.slice("diff --git ".length)) });
    } else if (part === "binary") continue;
    else if (hunk) {
      [part, before, after] = ["hunk", Number(hunk[1]), Number(hunk[2])];
      lines.push({ kind: "note", text: line });
    } else if (line === "GIT binary patch") {
      part = "binary";
      lines.push({ kind: "note", text: "Binary file. The download has its content." });
    } else if (part === "header") {
      if (!REPEATS_THE_NAME.test(line)) lines.push({ kind: "note", text: line });
    } else if (line.startsWith("+")) lines.push({ kind: "added", text, after: after++ });
    else if (line.startsWith("-")) lines.push({ kind: "removed", text, before: before++ });
    else if (line.startsWith(" ")) lines.push({ kind: "same", text, before: before++, after: after++ });
    else if (line) lines.push({ kind: "note", text: line });
  }
  return lines;
}

/** A replacement of one text by another. The lines that they share at either end are context. */
export function replacementLines(oldText: string, newText: string): DiffLine[] {
  const split = (text: string): string[] => (text === "" ? [] : text.split("\n"));
  const [before, after] = [split(oldText), split(newText)];
  const most = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < most && before[head] === after[head]) head++;
  while (head + tail < most && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const as = (kind: DiffLine["kind"], texts: string[]): DiffLine[] => texts.map((text) => ({ kind, text }));
  return [
    ...as("same", before.slice(0, head)),
    ...as("removed", before.slice(head, before.length - tail)),
    ...as("added", after.slice(head, after.length - tail)),
    ...as("same", after.slice(after.length - tail)),
  ];
}

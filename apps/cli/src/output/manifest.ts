import type { ConfigChange, ConfigEffect, ManifestReview } from "@remit/contracts";
import { colourDiff } from "./diff.ts";
import { fields } from "./table.ts";
import { escapeLine, paint } from "./terminal.ts";
import { shortTime } from "./time.ts";

const HEADINGS: [title: string, kinds: ConfigEffect["kind"][]][] = [
  ["Executes in the sandbox, without passing the gate:", ["hook", "mcp"]],
  ["Is given to the model:", ["instructions", "skill", "sub_agent"]],
  ["Is never applied:", ["ignored"]],
];

function effectLine({ kind, harness, name, detail, path }: ConfigEffect): string {
  const what = kind === "ignored" || kind === "instructions" ? name : `${kind.replace("_", "-")} ${name}`;
  const where = [name === path ? [] : path, harness ?? []].flat().join(", ");
  return `  ${escapeLine(`${what}${where && ` (${where})`}${detail && `: ${detail}`}`)}`;
}

function changeText({ path, change, diff, text, size, sha256, executable }: ConfigChange): string {
  const title = paint("bold", escapeLine(`${path} is ${change}${executable ? ", and executable" : ""}`));
  if (text === null) return `${title}\nIt is not text: ${size} bytes, SHA-256 ${sha256}.`;
  return diff ? `${title}\n${colourDiff(diff.slice(diff.indexOf("\n@@") + 1))}` : title;
}

export function describeEffects(effects: ConfigEffect[]): string[] {
  return HEADINGS.flatMap(([title, kinds]) => {
    const lines = effects.filter(({ kind }) => kinds.includes(kind)).map(effectLine);
    return lines.length > 0 ? [title, ...lines].join("\n") : [];
  });
}

export function describeManifest(review: ManifestReview): string {
  const { id, repository, status, decided, compared_with, changes, effects } = review;
  const changed = changes.filter(({ change }) => change !== "unchanged");
  const summary = fields({
    Manifest: id,
    Repository: `${repository.name} (${review.url ?? "uploaded"})`,
    Status: decided ? `${status} by ${decided.by.name}, ${shortTime(decided.at)}` : status,
    Digest: review.digest,
    Found: `at ${review.commit.slice(0, 12)}, by the run ${review.run_id}`,
    Files: compared_with
      ? `${review.files}, with ${changed.length} changed since ${compared_with.id}`
      : `${review.files}`,
  });
  return [summary, ...describeEffects(effects), ...changed.map(changeText)].join("\n\n");
}

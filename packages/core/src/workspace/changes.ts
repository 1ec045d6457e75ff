import type { ConfigChange, ConfigFile } from "@remit/contracts";
import { unifiedDiff } from "../documents/diff.ts";

/** A line break in a path must not be able to pose as a line of the diff. */
function diffOf(path: string, before: string | null | undefined, after: string | null): string {
  return unifiedDiff(before ?? "", after ?? "", path.replace(/[\p{C}\p{Zl}\p{Zp}]/gu, "?"));
}

/** Each file of a manifest, and each that it has lost, as it differs from an earlier one. What has changed comes first. */
export function configChanges(before: readonly ConfigFile[], after: readonly ConfigFile[]): ConfigChange[] {
  const earlier = new Map(before.map((file) => [file.path, file]));
  const kept = after.map((file): ConfigChange => {
    const old = earlier.get(file.path);
    earlier.delete(file.path);
    const same = old?.sha256 === file.sha256 && old.executable === file.executable;
    const diff = same ? "" : diffOf(file.path, old?.text, file.text);
    return { ...file, change: same ? "unchanged" : old ? "changed" : "added", diff };
  });
  const lost = [...earlier.values()].map((file): ConfigChange => ({
    ...file,
    change: "removed",
    diff: diffOf(file.path, file.text, ""),
  }));
  return [...kept, ...lost].toSorted((a, b) => Number(a.change === "unchanged") - Number(b.change === "unchanged"));
}

import type { ArtifactDetail } from "@remit/contracts";
import { can } from "@remit/core";
import type { Caller } from "../access/caller.ts";
import type { RunRow } from "../runs/rows.ts";
import { type ArtifactRow, viewArtifact } from "./rows.ts";

/** For a caller who may read the run. */
export function whyCannotRead(caller: Caller, run: RunRow, artifact: ArtifactRow): string | null {
  if (artifact.access === "run") return null;
  // It acts in its owner's name, but is held by some other system.
  if (caller.triggerId) return "Until it is released, a trigger's token may not read it.";
  if (artifact.owner === caller.member.id || can(caller.grants, "artifacts:release", run.teamId)) return null;
  return "Until it is released, only whoever started the run and those with artifacts:release on its team may read it.";
}

export function detailOf(caller: Caller, run: RunRow, artifact: ArtifactRow): ArtifactDetail {
  const { findings, released } = artifact;
  return { ...viewArtifact(artifact), findings, released, cannot_read: whyCannotRead(caller, run, artifact) };
}

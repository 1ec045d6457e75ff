import type { Area, AreaMount } from "../boxes/engine.ts";
import { INSIDE } from "../layout.ts";
import { ARCHIVE, SETUP_HOME } from "../workspace/leftovers.ts";
import type { SandboxLimits, SandboxSpec } from "../provider.ts";

// A pod's containers are fixed when it is made, so every box that a run may need is there from the start, and waits.

/** `custom` is a custom harness's folder, and `tools` what an operator's image lacks. */
export type PodArea = Area | "custom" | "tools";

export interface PodMount extends Omit<AreaMount, "area"> {
  area: PodArea;
}

export interface BoxPlan {
  name: string;
  mounts: PodMount[];
  /** Setup's commands and the agent. The others are setup's chores, which read what those commands left. */
  isRunner: boolean;
}

export interface PodPlan {
  boxes: BoxPlan[];
  limits: SandboxLimits;
  /** The runners' image, if it is not Remit's own. */
  image?: string | undefined;
  withHarnesses: boolean;
  archiveBytes: number;
  /** This probe may reach the canary, which shows that it is there to be reached. */
  isControl?: boolean;
}

/** Where the keeper sees each area. */
export const KEPT_AT: Record<Exclude<PodArea, "tools">, string> = {
  workspace: INSIDE.workspace,
  output: INSIDE.output,
  history: INSIDE.history,
  home: SETUP_HOME,
  archive: ARCHIVE,
  skills: "/run/skills",
  custom: "/run/custom",
};

export const AGENT_BOX = "agent";

function choreBoxes({ setup, patch }: SandboxSpec): BoxPlan[] {
  if (!setup) return [];
  const at = (area: Area, kind: AreaMount["kind"]): PodMount => ({ area, kind, target: KEPT_AT[area] });
  const box = (name: string, ...extra: PodMount[]): BoxPlan => ({
    name,
    mounts: [at("workspace", "write"), at("home", "write"), ...extra],
    isRunner: false,
  });
  return [
    ...(setup.restore ? [box("unpack", at("archive", "read")), box("empty", at("history", "read"))] : []),
    box("tidy", at("history", "write")),
    ...(setup.save ? [box("pack", at("history", "read"), at("archive", "write"))] : []),
    ...(patch ? [box("patch", at("history", "read"))] : []),
  ];
}

export function planFor(spec: SandboxSpec, staged: AreaMount[]): PodPlan {
  const { setup, launch, limits, image } = spec;
  const mounts: PodMount[] = [...staged];
  if (!mounts.some(({ area }) => area === "home")) mounts.push({ area: "home", kind: "write", target: INSIDE.home });
  if (launch.custom?.folder !== undefined) mounts.push({ area: "custom", kind: "read", target: INSIDE.custom });
  const runners = [...(setup?.commands ?? []).map((_command, index) => `setup-${index + 1}`), AGENT_BOX];
  return {
    boxes: [...choreBoxes(spec), ...runners.map((name) => ({ name, mounts, isRunner: true }))],
    limits,
    image,
    withHarnesses: launch.harness !== "custom",
    archiveBytes: setup?.save?.maxBytes ?? 0,
  };
}

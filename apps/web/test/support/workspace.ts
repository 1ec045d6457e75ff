import { randomUUID } from "node:crypto";
import { captureConfig } from "@remit/core/workspace";
import { authoriseLaunch, claimRun } from "@remit/services";
import { treeOf } from "../../../../packages/core/test/tree.ts";
import type { Org, Stack } from "./stack.ts";

type Files = Parameters<typeof treeOf>[0];

/** Does a worker's part for a queued run whose commit holds these files. */
export async function launchOn(stack: Stack, org: Org, id: string, files: Files, onDefaultBranch = false) {
  const job = { id: randomUUID(), org_id: org.tenant.orgId, job: { name: "run.start", run_id: id } } as const;
  const lease = (await claimRun(stack.platform, job, "test"))!;
  const capture = await captureConfig(treeOf(files));
  const found = capture ? { capture, onDefaultBranch } : undefined;
  const launch = (await authoriseLaunch(lease, "0".repeat(40), "test", undefined, found))!;
  const { workspace } = await org.run(id);
  return { id, lease, launch, state: workspace?.state, manifest_id: workspace?.manifest_id ?? "" };
}

export const skillFiles = (name = "notes", front = "", body = "Be brief.") => ({
  "SKILL.md": `---\nname: ${name}\ndescription: Writes release notes.\n${front}---\n${body}\n`,
});

import type { Org, Stack } from "./stack.ts";
import { skillFiles } from "./workspace.ts";

export async function workspaceInputs(stack: Stack, org: Org, run_id: string) {
  await org.call("saveSkill", { files: skillFiles() });
  const [manifest] = await stack.admin`
    insert into manifests (org_id, run_id, repository_id, url, digest, commit, file_count, executes, files, effects, status)
    select org_id, id, repository_id, '', sha256(''), '', 0, false, '[]', '[]', 'pending' from runs where id = ${run_id}
    returning id`;
  const manifest_id: string = manifest!.id;
  return {
    listManifests: {},
    getManifest: { manifest_id },
    approveManifest: { manifest_id },
    rejectManifest: { manifest_id },
    trustRepositoryText: { name: "shop", trusted: false },
    listSkills: {},
    getSkill: { name: "notes" },
    saveSkill: { files: skillFiles() },
  };
}

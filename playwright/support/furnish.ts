import { expect, type Page } from "@playwright/test";
import { createClient, type Run } from "@remit/contracts";
import { steps } from "@remit/testkit";
import type { Receiver } from "@remit/testkit/receivers";
import { configuredFiles } from "../../apps/worker/test/support/configured.ts";
import { bundleOf } from "../../apps/worker/test/support/runs.ts";
import { type Fixtures, shell } from "./fixtures.ts";
import type { Install } from "./install.ts";
import { asBrowser } from "./people.ts";

interface Scene extends Pick<Fixtures, "org" | "model" | "startRun" | "startProvider"> {
  page: Page;
  install: Install;
  receiver: Receiver;
}

const SKILL = `---
name: release-notes
description: Writes release notes. Use it when asked to prepare a release.
needs: { tools: [Read, Write], commands: [git log] }
---
Read the commits since the last tag, and group them by what a user would notice.
`;

/** The id of a list's first item, once it has one. */
async function firstId(list: () => Promise<{ items: { id: string }[] }>) {
  let id = "";
  await expect.poll(async () => (id = (await list()).items[0]?.id ?? ""), { timeout: 90_000 }).not.toBe("");
  return id;
}

async function addPeople({ page, install, org, startProvider }: Scene) {
  const { api, slug } = org;
  const owner = createClient({ ...asBrowser(page, install.url), org: slug });
  const team = await api.call("createTeam", { slug: "platform", name: "Platform" });
  const grants = [{ role: "developer", team_id: team.id }];
  await api.call("saveRole", { name: "release-manager", permissions: ["runs:read", "artifacts:release"] });
  await api.call("createInvitation", { email: "invited@example.com", grants });
  await owner.call("createServiceToken", { name: "ci", grants });
  const provider = await startProvider((await api.call("getSso", {})).redirect_uri);
  await api.call("saveSsoDraft", provider.settings);
  await api.call("addDomain", { domain: "example.com" });
  await api.call("setGroupMappings", { mappings: [{ group: "engineering", role: "developer" }] });
  return (await install.addMember((await api.call("getViewer", {})).organisation.id, grants)).id;
}

/** One run that writes a note in a configured repository, and one that leaks its key and is contained. */
async function addRuns({ org: { api }, model, startRun }: Scene) {
  const ended = async ({ id }: Run) => (await api.call("getRun", { run_id: id })).finished_at;
  const options = {
    agent: "notes: true\nskills: [release-notes]",
    policy: "rules: [{ allow: { tool: [notes_write], shell: [echo] } }]",
  };
  const { id: upload_id } = await api.call("createUpload", {
    body: new Blob([bundleOf(configuredFiles()).bytes]).stream(),
  });
  const note = { tool: "notes_write", input: { text: "The tests need a database." } };
  const noted = await startRun(steps([{ calls: [note] }]), { ...options, repository: { name: "site", upload_id } });
  await expect.poll(() => ended(noted)).not.toBeNull();
  const leaked = await startRun(steps([{ calls: [shell(`echo ${model.key}`)] }]), options);
  await expect.poll(() => ended(leaked)).not.toBeNull();
  await expect.poll(async () => (await api.call("listFailureModes", {})).items).toHaveLength(1);
  await api.call("resumeAgent", { name: "fixer" });
}

/** Gives an organisation something for each page to show, and returns what the pages' addresses need. */
export async function furnish(scene: Scene) {
  const { api } = scene.org;
  const member = await addPeople(scene);
  await api.call("saveWebhook", { name: "ops", url: scene.receiver.url, events: ["run.*", "approval.*"] });
  await api.call("saveSkill", { files: { "SKILL.md": SKILL } });
  await api.call("saveRedactionPattern", { name: "licence", pattern: "ACME-[0-9]{6}" });
  await api.call("setCap", { monthly_usd: 50 });
  const { id: run } = await api.call("startSample", {});
  await addRuns(scene);

  await api.call("saveRepository", { name: "billing", url: "https://git.example.com/billing.git" });
  const trigger = { name: "triage", type: "api", agent: "fixer", repository: "billing" } as const;
  await api.call("saveTrigger", { ...trigger, when: "has(payload.log)", task: "Explain: {{ payload.log }}" });
  await api.call("fireTrigger", { name: trigger.name });
  await api.call("placeHold", { repository: "billing", reason: "A dispute" });
  const { id: drill } = await api.call("startDrill", {});
  await expect
    .poll(async () => (await api.call("getDrill", { drill_id: drill })).status, { timeout: 90_000 })
    .not.toBe("running");

  return {
    run,
    member,
    drill,
    approval: await firstId(() => api.call("listApprovals", { run_id: run })),
    incident: await firstId(() => api.call("listIncidents", {})),
    manifest: await firstId(() => api.call("listManifests", {})),
    review: (await api.call("openReview", {})).id,
  };
}

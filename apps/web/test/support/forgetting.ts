import { randomBytes } from "node:crypto";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { hasPayload, type OrgEvent, type RouteInput } from "@remit/contracts";
import { verifyChain } from "@remit/core";
import { type Org, resources, type Stack } from "./stack.ts";

export async function orgWithAgent(stack: Stack) {
  const org = await stack.createOrg();
  await org.apply(...resources());
  return org;
}

/** A run that was cancelled while it was queued, which needs no worker. */
export async function endedRun(org: Org, run: Partial<RouteInput<"createRun">> = {}) {
  const { id } = await org.queue(run);
  await org.call("cancelRun", { run_id: id });
  return id;
}

export const erase = (org: Pick<Org, "call">, run_id: string, reason?: string) =>
  org.call("eraseRun", { run_id, confirm: run_id.slice(0, 8) }, { reason });

export async function uploaded(org: Org, bytes = randomBytes(64)) {
  const { id } = await org.call("createUpload", { body: new Blob([bytes]).stream() });
  return { repository: { name: "local", upload_id: id } };
}

export function namesIn(stack: Stack, org: Org, folder: "blobs" | "sources" | "erasing") {
  const path = join(stack.platform.settings.dataDir, folder, org.tenant.orgId);
  return existsSync(path) ? readdirSync(path) : [];
}

export async function trailOf<Type extends OrgEvent["type"]>(org: Org, type: Type) {
  const { items } = await org.call("listOrgEvents", { limit: 1000 });
  return items.filter(hasPayload).filter((event): event is Extract<OrgEvent, { type: Type }> => event.type === type);
}

/** The first fault of the run's chain, and of the organisation's. */
export async function faultsOf(org: Org, run_id: string) {
  const trail = (await org.call("listOrgEvents", { limit: 1000 })).items;
  const { items } = await org.call("listRunEvents", { run_id, limit: 1000 });
  return [verifyChain(items, trail), verifyChain(trail)];
}

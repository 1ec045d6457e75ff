import { openRoots } from "../secrets/roots.ts";
import { readState } from "../secrets/state.ts";
import { checkBucket } from "../storage/bucket-blobs.ts";
import { egressOptions } from "./egress.ts";
import type { Settings } from "./settings.ts";

/** It dials nothing. */
export async function checkEgress(settings: Settings): Promise<void> {
  const { createEgress } = await import("@remit/egress");
  const sandbox = { allow: settings.sandboxEgressAllow, allowSetting: "REMIT_SANDBOX_EGRESS_ALLOW" };
  for (const rules of [{}, sandbox]) await createEgress({ ...egressOptions(settings), ...rules }).close();
}

/** Finds at the start what would otherwise fail at its first use. Gives a warning, if there is one. */
export async function checkSettings(settings: Settings, { storesFiles = true } = {}): Promise<string | null> {
  const roots = openRoots(settings);
  await roots.check().finally(() => roots.close());
  // Loading the boundary takes a while, and most installs have none of these.
  if (settings.egressProxy || settings.egressCa || settings.sandboxEgressAllow) await checkEgress(settings);
  if (settings.s3 && storesFiles) await checkBucket(settings.s3);

  const source = roots.sourceOf(readState(settings.dataDir).root);
  const wanted = settings.transit ? "vault" : settings.rootKeys.length > 0 && "environment";
  if (!wanted || wanted === source || source === "vault") return null;
  const name = wanted === "vault" ? "REMIT_VAULT_ADDR" : "REMIT_ROOT_KEY";
  const place = source === "file" ? "a file" : "the environment";
  return `${name} is set, but the root key is in ${place}. \`remit admin keys rotate --to ${wanted}\` moves it.`;
}

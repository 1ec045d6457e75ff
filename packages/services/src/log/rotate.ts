import { handoverText, signNote } from "@remit/core/log";
import { transact, type Work } from "../operation/transact.ts";
import { operatorOf } from "../organisations/operator.ts";
import type { Platform } from "../platform/platform.ts";
import { addSigningSecret } from "../secrets/keys.ts";
import { storeKeys } from "./keys.ts";
import { remember } from "./memory.ts";
import { extendLog } from "./sign.ts";
import { lockLog } from "./state.ts";

export interface RotatedKey {
  slug: string;
  /** Null if its old key's secret is missing, so that only a new log can give it another. */
  key: string | null;
}

async function handOver(work: Work): Promise<string | null> {
  const { memory, keyring } = await lockLog(work);
  const { signer: old, origin, stored, newest } = keyring;
  const next = newest(origin);
  if (!old || old.key === next.key) return old?.key ?? null;
  const keys = [
    ...keyring.keys,
    { key: next.key, handover: signNote(handoverText(old.key, next.key, null), old, next) },
  ];
  await storeKeys(work.db, keys, stored);
  work.audit({ type: "log.key_rotated", payload: { key: next.key } });
  await remember(work.platform, work.db, { keys, checkpoint: memory.checkpoint });
  return next.key;
}

/** For the operator, on the host. The old secret is destroyed last, so that this can be repeated after a crash. */
export async function rotateSigningKey(
  platform: Platform,
  { reason }: { reason?: string | undefined },
): Promise<RotatedKey[]> {
  const destroyOlder = addSigningSecret(platform.settings.dataDir);
  const rotated: RotatedKey[] = [];
  for (const slug of await platform.database.directory.organisationSlugs()) {
    const operator = await operatorOf(platform, slug);
    rotated.push({ slug, key: await transact(platform, { ...operator, reason }, handOver) });
    await extendLog(platform, operator.tenant);
  }
  if (rotated.every(({ key }) => key !== null)) destroyOlder();
  return rotated;
}

import { RemitError } from "@remit/contracts";
import { dataKeys } from "@remit/db";
import { eq, ne } from "drizzle-orm";
import { transact, type Work } from "../../operation/transact.ts";
import type { Platform } from "../../platform/platform.ts";
import { newestVersion } from "../data-keys.ts";
import { addFileRoot, localRoot } from "../local-roots.ts";
import { type RootSource, transitName } from "../sources.ts";
import { changeState, readState } from "../state.ts";
import { inEachOrganisation, type OrgOutcome, type Rotated } from "./each.ts";
import { probeRoot } from "./probe.ts";
import { alone, awaitWrappers } from "./turns.ts";

export interface RootRotation {
  root: string;
  source: RootSource | null;
  /** It finished a rotation that had been cut short, and made no new key. */
  resumed: boolean;
  organisations: OrgOutcome[];
}

const refusal = (message: string): RemitError => new RemitError("invalid_input", message);

async function nextRoot({ settings, roots }: Platform, source: RootSource, current: string): Promise<string> {
  if (source === "file") return addFileRoot(settings.dataDir).id;
  if (source === "environment") {
    const [given] = settings.rootKeys.map(localRoot);
    if (given && given.id !== current) return given.id;
    throw refusal(
      "REMIT_ROOT_KEY has no new key. Put one from `openssl rand -hex 32` first in it, before a comma and any old " +
        "one. Restart Remit with that, and then run this with the same setting.",
    );
  }
  if (!settings.transit) throw refusal("REMIT_VAULT_ADDR is not set. Restart Remit with Vault's settings first.");
  const root = transitName(settings.transit);
  if (root === current) await (await roots.transit()).rotate(root);
  return root;
}

async function rewrap({ db, platform: { roots }, audit }: Work, rootKeyId: string): Promise<Rotated> {
  const stale = await db.select().from(dataKeys).where(ne(dataKeys.rootKeyId, rootKeyId));
  for (const row of stale) {
    const place = { org: db.orgId, version: row.version };
    const rewrapped = await roots.wrap(place, await roots.unwrap(place, row));
    await db.update(dataKeys).set(rewrapped).where(eq(dataKeys.version, row.version));
  }
  const rotated = { version: await newestVersion(db), resealed: stale.length };
  if (stale.length > 0) audit({ type: "keys.rotated", payload: { what: "root", ...rotated } });
  return rotated;
}

/** Nothing changes until the key is known to work. From then on the state says that there is work to finish. */
async function moveTo(
  platform: Platform,
  root: string,
  reason: string | undefined,
): Promise<Omit<RootRotation, "resumed">> {
  const { settings, roots } = platform;
  const rootKeyId = await probeRoot(roots, root);
  changeState(settings.dataDir, { root, rewrapping: true });
  await awaitWrappers(platform);
  const organisations = await inEachOrganisation(platform, reason, (operator) =>
    transact(platform, operator, (work) => rewrap(work, rootKeyId)),
  );
  changeState(settings.dataDir, { rewrapping: undefined });
  return { root: rootKeyId, source: roots.sourceOf(root), organisations };
}

/** For the operator, on the host. It destroys no key, since the database's backups still need the old one. */
export function rotateRootKey(
  platform: Platform,
  { to, reason }: { to?: RootSource | undefined; reason?: string | undefined },
): Promise<RootRotation> {
  return alone(platform, async () => {
    const { root, rewrapping = false } = readState(platform.settings.dataDir);
    const source = platform.roots.sourceOf(root);
    const target = to ?? source;
    const resumed = rewrapping && target === source;
    // Whoever cannot use the old key could move nobody off it. But a move that is stuck half-way can be turned back.
    if (!rewrapping) await probeRoot(platform.roots, root);
    const next = resumed || !target ? root : await nextRoot(platform, target, root);
    return { ...(await moveTo(platform, next, reason)), resumed };
  });
}

/** Brings every data key under the root key in use: after Vault has rotated it, or an older database was restored. */
export function rewrapDataKeys(platform: Platform, { reason }: { reason?: string | undefined }): Promise<RootRotation> {
  return alone(platform, async () => {
    const { root, rewrapping = false } = readState(platform.settings.dataDir);
    return { ...(await moveTo(platform, root, reason)), resumed: rewrapping };
  });
}

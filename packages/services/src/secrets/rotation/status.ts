import { RemitError } from "@remit/contracts";
import { dataKeys } from "@remit/db";
import { eachOrganisation } from "../../organisations/operator.ts";
import type { Platform } from "../../platform/platform.ts";
import { fileRoots, localRoot } from "../local-roots.ts";
import type { RootSource } from "../sources.ts";
import { readState } from "../state.ts";
import { probeRoot } from "./probe.ts";

export interface RootStatus {
  id: string;
  /** Null if data keys need it and it is not here. */
  source: RootSource | null;
  file: string | null;
  /** It wraps new data keys. */
  current: boolean;
  data_keys: number;
}

export interface KeyStatus {
  install_id: string;
  /** Why the root key in use does not work now. */
  problem: string | null;
  /** Rotations that are under way, or were cut short. */
  unfinished: ("root" | "data")[];
  roots: RootStatus[];
  organisations: { slug: string; version: number; created_at: string }[];
}

/** For the operator, on the host. It changes nothing, and shows no key. */
export async function keyStatus(platform: Platform): Promise<KeyStatus> {
  const { settings, roots, database } = platform;
  const state = readState(settings.dataDir);
  let [current, problem]: [string, string | null] = [state.root, null];
  try {
    current = await probeRoot(roots, state.root);
  } catch (error) {
    if (!(error instanceof RemitError)) throw error;
    problem = error.message;
  }

  const files = fileRoots(settings.dataDir);
  const held = [...files, ...settings.rootKeys.map(localRoot)].map(({ id }) => id);
  const wrapped = new Map([current, ...held].map((id) => [id, 0]));
  const newest: KeyStatus["organisations"] = [];
  for await (const { slug, tenant } of eachOrganisation(platform)) {
    const rows = await database.withTenant(tenant, (db) => db.select().from(dataKeys).orderBy(dataKeys.version));
    for (const { rootKeyId } of rows) wrapped.set(rootKeyId, (wrapped.get(rootKeyId) ?? 0) + 1);
    const last = rows.at(-1);
    if (last) newest.push({ slug, version: last.version, created_at: last.createdAt.toISOString() });
  }

  return {
    install_id: state.install,
    problem,
    unfinished: [...(state.rewrapping ? ["root" as const] : []), ...(state.resealingSince ? ["data" as const] : [])],
    roots: [...wrapped].map(([id, data_keys]) => ({
      id,
      source: roots.sourceOf(id),
      file: files.find((one) => one.id === id)?.file ?? null,
      current: id === current,
      data_keys,
    })),
    organisations: newest,
  };
}

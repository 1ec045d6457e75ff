import { rmSync } from "node:fs";
import { RemitError } from "@remit/contracts";
import type { Platform } from "../../platform/platform.ts";
import { keyPath } from "../key-files.ts";
import { keyStatus } from "./status.ts";
import { alone, awaitWrappers } from "./turns.ts";

export interface Retired {
  /** The names of files in the data folder's `keys/`. */
  destroyed: string[];
  /** Old keys that still wrap a data key. */
  kept: string[];
}

/** For the operator, on the host. Destroys the files of old root keys that wrap nothing in the live database. */
export function retireRootKeys(platform: Platform): Promise<Retired> {
  return alone(platform, async () => {
    await awaitWrappers(platform);
    const { problem, roots } = await keyStatus(platform);
    if (problem)
      throw new RemitError("conflict", `Nothing was destroyed: the root key in use does not work. ${problem}`);
    const old = roots.filter(({ current }) => !current);
    const destroyed = old.flatMap(({ file, data_keys }) => (data_keys === 0 && file) || []);
    for (const file of destroyed) rmSync(keyPath(platform.settings.dataDir, file));
    return { destroyed, kept: old.filter(({ data_keys }) => data_keys > 0).map(({ id, file }) => file ?? id) };
  });
}

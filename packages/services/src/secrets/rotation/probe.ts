import { randomBytes } from "node:crypto";
import type { Roots } from "../roots.ts";

const NOWHERE = { org: "", version: 0 };

/** Proves that a root key works both ways, and gives the id that a data key gets under it now. */
export async function probeRoot(roots: Roots, root: string): Promise<string> {
  const trial = await roots.wrap(NOWHERE, randomBytes(32), root);
  await roots.unwrap(NOWHERE, trial);
  return trial.rootKeyId;
}
